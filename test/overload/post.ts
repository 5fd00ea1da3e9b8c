import type { ProblemDetails } from '@countersign/contracts/problem';

/** One attempt over HTTP, with what a client that backs off would look at. */
export async function post(url: string, token: string, body: string | object) {
  const response = await fetch(url, {
    method: 'POST',
    headers: { authorization: `Bearer ${token}` },
    body: typeof body === 'string' ? body : JSON.stringify(body),
  });
  const { code, detail } = (await response.json()) as Partial<ProblemDetails>;
  return { status: response.status, retryAfter: response.headers.get('retry-after'), code, detail };
}
