import { RateLimited } from '../forge';

export type Headers = Record<string, string | number | undefined>;

/** What Octokit throws. A GraphQL error has `headers` and `errors`, and a call that got no answer has no `response`. */
interface Thrown {
  message: string;
  response?: { status?: number; headers?: Headers };
  headers?: Headers;
  errors?: { type?: string }[];
}

/** GitHub asks for a minute at least where it names no time. */
const UNNAMED_WAIT_MS = 60_000;
const LEAST_WAIT_MS = 1000;
/** An outage can answer with a whole page. */
const QUOTED_CHARACTERS = 300;

/** Unlike Octokit's errors it holds nothing of the request, so no logger can find a token in it. */
export class GitHubError extends Error {
  override readonly name = 'GitHubError';

  constructor(
    message: string,
    readonly status?: number,
  ) {
    super(message);
  }
}

export const hasStatus = (error: unknown, status: number): boolean =>
  error instanceof GitHubError && error.status === status;

/** How long it is until a time that GitHub named in an answer, however far its clock is from ours. */
export const msUntil = (time: number, { date }: Headers, now: number): number =>
  time - (Date.parse(String(date)) || now);

function waitOf(headers: Headers, isLimit: boolean, now: number): number | undefined {
  const [after, reset] = [Number(headers['retry-after']), Number(headers['x-ratelimit-reset'])];
  if (after >= 0) return after * 1000;
  if (String(headers['x-ratelimit-remaining']) === '0' && reset > 0) return msUntil(reset * 1000, headers, now);
  return isLimit ? UNNAMED_WAIT_MS : undefined;
}

/** The error to throw in place of what Octokit threw for `call`. */
export function failureOf(thrown: unknown, call: string, now: number): RateLimited | GitHubError {
  const { message, response, errors, headers = response?.headers } = thrown as Thrown;
  const quoted = message.replace(/\s+/g, ' ').slice(0, QUOTED_CHARACTERS);
  if (!headers) return new GitHubError(`GitHub did not answer ${call}: ${quoted}`);

  const status = response?.status ?? 200;
  const isLimit =
    status === 429 || /rate limit|abuse/i.test(message) || !!errors?.some(({ type }) => type === 'RATE_LIMITED');
  const wait = isLimit || status === 403 ? waitOf(headers, isLimit, now) : undefined;
  if (wait !== undefined) return new RateLimited(now + Math.max(wait, LEAST_WAIT_MS));

  const needs = status === 403 && headers['x-accepted-github-permissions'];
  const advice = needs ? ` Give the App the permission ${needs}.` : '';
  return new GitHubError(`GitHub answered ${status} to ${call}: ${quoted}${advice}`, status);
}
