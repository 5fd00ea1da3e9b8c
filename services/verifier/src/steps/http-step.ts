import type { DispatchedStep, StepResult } from '@countersign/contracts/run';
import { Inconclusive } from '@countersign/proof/inconclusive';
import { howToAllow, Refused } from '../network/address-guard';
import { compareEnding } from '../scans/threads';
import { Expectations, fillCommit } from './expectations';
import type { HttpAnswer, HttpClient } from './http-client';
import { cleanLog } from './log';

const DEFAULT_TIMEOUT_SECONDS = 30;
const MAX_REDIRECTS = 10;
const REDIRECTS = new Set([301, 302, 303, 307, 308]);

/** The worker's own network or resources failed, which says nothing of the server. */
const OUR_FAULT = new Set([
  'EAI_AGAIN',
  'ENETUNREACH',
  'ENETDOWN',
  'EMFILE',
  'ENFILE',
  'ENOMEM',
  'ENOBUFS',
  'UND_ERR_DESTROYED',
]);
/** A server may close an idle connection just as it is used again. */
const STALE_CONNECTION = new Set(['UND_ERR_SOCKET', 'ECONNRESET', 'EPIPE']);

async function fetchFinal(
  client: HttpClient,
  start: URL,
  follows: boolean,
  seconds: number,
  signal?: AbortSignal,
): Promise<HttpAnswer> {
  const deadline = performance.now() + seconds * 1000;
  let url = start;
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    const get = (): Promise<HttpAnswer | undefined> =>
      client.get(url, Math.max(1, deadline - performance.now()), signal);
    const answer = await get().catch((error: NodeJS.ErrnoException) => {
      if (!STALE_CONNECTION.has(error.code ?? '')) throw error;
      return get();
    });
    if (!answer) throw new Error(`no answer within ${seconds} s`);
    if (!follows || !REDIRECTS.has(answer.status) || answer.location === undefined) return answer;
    url = new URL(answer.location, url);
    if (!/^https?:$/.test(url.protocol)) throw new Error(`a redirect to ${url.protocol}, which is not HTTP`);
  }
  throw new Error(`more than ${MAX_REDIRECTS} redirects`);
}

/** One attempt. Redirects are followed unless the step expects one. */
export async function runHttpStep(
  step: DispatchedStep,
  commit: string | undefined,
  client: HttpClient,
  signal?: AbortSignal,
): Promise<StepResult> {
  const { name } = step;
  const expectations = new Expectations(step, commit);
  const url = new URL(fillCommit(step.command, commit));
  let answer: HttpAnswer;
  try {
    answer = await fetchFinal(
      client,
      url,
      !REDIRECTS.has(expectations.code ?? 0),
      step.timeout ?? DEFAULT_TIMEOUT_SECONDS,
      signal,
    );
  } catch (error) {
    if (error instanceof Refused) {
      // An assigner's step would reach these, so it is the pool that stands in the way, and not the work.
      if (error.closed === 'worker' || error.closed === 'private')
        throw new Inconclusive(`${error.message}, which a maker's HTTP step may not reach.${howToAllow([error])}`);
      const actual = `${error.message}, which HTTP steps may not reach`;
      return { name, status: 'failed', expected: expectations.toString(), actual };
    }
    // A host with several addresses fails with one error for each.
    const causes = (error instanceof AggregateError ? error.errors : [error]) as NodeJS.ErrnoException[];
    const actual = cleanLog(causes.map((cause) => cause.message).join('; '), [], 500);
    if (causes.every((cause) => OUR_FAULT.has(cause.code ?? ''))) {
      throw new Inconclusive(`The verifier could not make the request: ${actual}`, { cause: error });
    }
    return { name, status: 'failed', expected: expectations.toString(), actual };
  }
  const { passed, expected, actual } = await compareEnding(step, commit, { code: answer.status, texts: [answer.body] });
  if (passed) return { name, status: 'passed', expected, actual };
  if (!step.by_maker) return { name, status: 'failed', expected, actual, log: cleanLog(answer.body) };
  // Otherwise a maker could read any page that the pool can reach.
  const notes = ['A maker wrote this step, so the body is not shown.'];
  return { name, status: 'failed', expected, actual: `status ${answer.status}`, notes };
}
