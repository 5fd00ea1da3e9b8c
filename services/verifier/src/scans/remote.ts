import { parentPort } from 'node:worker_threads';
import { ClaimFailed, Inconclusive } from '@countersign/proof/inconclusive';
import { JobThread } from '@countersign/runtime/job-thread';

type Method = (...args: never[]) => unknown;
type Methods<Target> = Record<keyof Target, Method>;

/** Calls a method of an object that may live in another thread, so only plain data goes in and comes out. */
export type Remote<Target extends Methods<Target>> = <Name extends keyof Target>(
  name: Name,
  ...args: Parameters<Target[Name]>
) => Promise<Awaited<ReturnType<Target[Name]>>>;

type Call = [name: PropertyKey, args: unknown[]];
/** An error loses its class between threads. */
type Answer = { value: unknown } | { error: Error; name: string };

export type ScanThread = JobThread<Call, Answer>;

const DEADLINE_SECONDS = 1800;
/** An agent's claims come minutes apart, and a new judge must load its grammars and read every text again. */
const IDLE_SECONDS = { judge: 900, parse: 30 };

export const newThread = (name: 'judge' | 'parse'): ScanThread =>
  new JobThread(name, DEADLINE_SECONDS, IDLE_SECONDS[name]);

export const inline =
  <Target extends Methods<Target>>(target: Target): Remote<Target> =>
  async (name, ...args): Promise<never> =>
    target[name](...args) as never;

export const inThread =
  <Target extends Methods<Target>>(thread: ScanThread, signal?: AbortSignal): Remote<Target> =>
  async (name, ...args): Promise<never> => {
    const answer = await thread.run([name, args], signal).catch((cause: Error) => {
      signal?.throwIfAborted();
      throw new Inconclusive(`The verifier could not read the claim or its results: ${cause.message}`, { cause });
    });
    if ('value' in answer) return answer.value as never;
    const Known = { ClaimFailed, Inconclusive }[answer.name];
    throw Known ? new Known(answer.error.message) : answer.error;
  };

/** The other end of `inThread`. */
export function answerCalls<Target extends Methods<Target>>(target: Target): void {
  parentPort?.on('message', async ([name, args]: Call) => {
    const answer = await inline(target)(name as keyof Target, ...(args as never)).then(
      (value): Answer => ({ value }),
      (error: Error): Answer => ({ error, name: error.name }),
    );
    parentPort?.postMessage(answer);
  });
}
