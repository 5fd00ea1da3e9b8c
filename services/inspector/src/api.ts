import { type HttpRequest, httpRequestFor } from '@countersign/client/http-request';
import type { Input, OperationName, Output } from '@countersign/contracts/operations';
import { Problem, type ProblemDetails } from '@countersign/contracts/problem';
import type { StartedSignIn } from '@countersign/contracts/sign-in';
import { narrowed } from './chosen-project';
import { dropDrafts } from './drafts';
import { spaced } from './format';

const SESSION = 'countersign.session';
const ENDED = 'countersign.session-ended';
const ATTEMPT = 'countersign.sign-in';

export const currentSession = (): string | null => localStorage.getItem(SESSION);

/** What the server said when it last refused this browser's session. */
export const whySessionEnded = (): string | undefined => localStorage.getItem(ENDED) ?? undefined;

/** Other tabs hear of it through the same event. */
function keepSession({ secret, ended }: { secret?: string; ended?: string }): void {
  for (const [key, value] of [
    [ENDED, ended],
    [SESSION, secret],
  ] as const) {
    if (value) localStorage.setItem(key, value);
    else localStorage.removeItem(key);
  }
  dispatchEvent(new Event('storage'));
}

/** A program is given a JSON pointer to each mistake. A person reads a sentence. */
function inSentences(details: ProblemDetails): ProblemDetails {
  const sentences = details.errors?.map(({ pointer, detail }) => {
    const field = spaced(pointer.split('/').findLast((part) => /\D/.test(part)) ?? 'input');
    return `The ${field}${/^(must|is|may|cannot) /.test(detail) ? '' : ' is not accepted:'} ${detail}.`;
  });
  return sentences ? { ...details, detail: sentences.join(' ') } : details;
}

async function send<Answer>({ method, path, body }: HttpRequest, signal?: AbortSignal): Promise<Answer> {
  const headers = { authorization: `Bearer ${currentSession()}`, ...(body && { 'content-type': 'application/json' }) };
  // Relative, since a proxy may serve the page under a path.
  const response = await fetch(`.${path}`, { method, body, headers, signal, cache: 'no-store' }).catch(() => undefined);
  const answer: unknown = await response?.json().catch(() => undefined);
  if (response?.ok && answer) return answer as Answer;
  if (answer && response?.headers.get('content-type')?.includes('problem'))
    throw Problem.from(inSentences(answer as ProblemDetails));
  throw new Problem('E_UNAVAILABLE', 'Countersign does not answer. Check that it is running, and your connection.');
}

export async function call<Name extends OperationName>(
  operation: Name,
  input: Input<Name>,
  signal?: AbortSignal,
): Promise<Output<Name>> {
  const session = currentSession();
  try {
    return await send(httpRequestFor(operation, narrowed(operation, input)), signal);
  } catch (error) {
    const { code, message } = error as Problem;
    if (code === 'E_UNAUTHENTICATED' && session && session === currentSession()) keepSession({ ended: message });
    throw error;
  }
}

const post = <Answer>(path: string, body: object): Promise<Answer> =>
  send({ method: 'POST', path, body: JSON.stringify(body) });

export async function signIn(proof: { link: string } | { token: string }): Promise<void> {
  const { secret } = await post<{ secret: string }>('/session', proof);
  keepSession({ secret });
}

export const listIssuers = (): Promise<{ issuers: string[] }> => send({ method: 'GET', path: '/sign-in/issuers' });

/** Only this tab can finish the sign-in, so no link can make a browser someone else. */
export async function leaveForIssuer(issuer: string, next: string): Promise<void> {
  const { url, attempt } = await post<StartedSignIn>('/sign-in/attempts', { issuer });
  sessionStorage.setItem(ATTEMPT, JSON.stringify({ attempt, next }));
  location.assign(url);
}

/** Answers with the view that the person was on their way to. */
export async function returnFromIssuer(answer: string): Promise<string> {
  const kept = sessionStorage.getItem(ATTEMPT);
  sessionStorage.removeItem(ATTEMPT);
  if (!kept) throw new Error('This sign-in was not started in this tab, at this address. Start it again here.');
  const { attempt, next } = JSON.parse(kept) as Pick<StartedSignIn, 'attempt'> & { next: string };
  const { token } = await post<{ token: string }>('/sign-in/tokens', { attempt, answer });
  await signIn({ token });
  return next;
}

/** This browser forgets the session even when the server cannot be told. */
export async function signOut(): Promise<void> {
  await Promise.allSettled([send({ method: 'DELETE', path: '/session' })]);
  dropDrafts();
  keepSession({});
}
