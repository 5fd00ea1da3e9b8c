import { type HttpRequest, httpRequestFor } from '@countersign/client/http-request';
import type { Input, OperationName, Output } from '@countersign/contracts/operations';
import { Problem, type ProblemDetails } from '@countersign/contracts/problem';

const SESSION = 'countersign.session';

export const currentSession = (): string | null => localStorage.getItem(SESSION);

/** Other tabs hear of it through the same event. */
function keepSession(secret?: string): void {
  if (secret) localStorage.setItem(SESSION, secret);
  else localStorage.removeItem(SESSION);
  dispatchEvent(new Event('storage'));
}

async function send<Answer>({ method, path, body }: HttpRequest, signal?: AbortSignal): Promise<Answer> {
  const headers = { authorization: `Bearer ${currentSession()}`, ...(body && { 'content-type': 'application/json' }) };
  // Relative, since a proxy may serve the page under a path.
  const response = await fetch(`.${path}`, { method, body, headers, signal, cache: 'no-store' }).catch(() => undefined);
  const answer: unknown = await response?.json().catch(() => undefined);
  if (response?.ok && answer) return answer as Answer;
  if (answer && response?.headers.get('content-type')?.includes('problem'))
    throw Problem.from(answer as ProblemDetails);
  throw new Problem('E_UNAVAILABLE', 'Countersign does not answer. Check that it is running, and your connection.');
}

export async function call<Name extends OperationName>(
  operation: Name,
  input: Input<Name>,
  signal?: AbortSignal,
): Promise<Output<Name>> {
  const session = currentSession();
  try {
    return await send(httpRequestFor(operation, input), signal);
  } catch (error) {
    if ((error as Problem).code === 'E_UNAUTHENTICATED' && session === currentSession()) keepSession();
    throw error;
  }
}

export async function signIn(proof: { link: string } | { token: string }): Promise<void> {
  const { secret } = await send<{ secret: string }>({ method: 'POST', path: '/session', body: JSON.stringify(proof) });
  keepSession(secret);
}

/** This browser forgets the session even when the server cannot be told. */
export async function signOut(): Promise<void> {
  await Promise.allSettled([send({ method: 'DELETE', path: '/session' })]);
  keepSession();
}
