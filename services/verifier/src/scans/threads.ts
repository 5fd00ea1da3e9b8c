import type { Dispatch } from '@countersign/contracts/run';
import type { Step } from '@countersign/contracts/step';
import type { Comparison, Ending } from '../steps/expectations';
import { Judge } from './judge';
import { parsers } from './parsers';
import { inline, inThread, newThread, type Remote, type ScanThread } from './remote';

/** The slowest parser reads this much in some tens of milliseconds, which is less than a thread takes to start. */
const SMALL_LENGTH = 64 * 1024;

const parseInline = inline(parsers);
let threads: { parse: Remote<typeof parsers>; idleJudges: ScanThread[] } | undefined;

/** For a worker, whose event loop must keep its leases and its other claims' timers. `prove` has nothing else to do. */
export function scanInThreads(): void {
  threads = { parse: inThread(newThread('parse')), idleJudges: [] };
}

/** The parsers for a text of this length. Long texts take turns in one thread. */
export const parsersFor = (length: number): Remote<typeof parsers> =>
  threads && length > SMALL_LENGTH ? threads.parse : parseInline;

/** A step's `expect` and its exit code or status, against how it ended. */
export function compareEnding(
  step: Step,
  commit: string | undefined,
  ending: Ending,
  secrets?: string[],
): Promise<Comparison> {
  const length = step.expect === undefined ? 0 : ending.texts.reduce((sum, text) => sum + text.length, 0);
  return parsersFor(length)('comparison', step, commit, ending, secrets);
}

/** A claim with a change or with tests has a thread to itself, so that a large one holds up no other. */
export function withJudge<Result>(
  { repository, steps }: Pick<Dispatch, 'repository' | 'steps'>,
  signal: AbortSignal,
  work: (judge: Remote<Judge>) => Promise<Result>,
): Promise<Result> {
  if (!threads || !(repository || steps.some(({ type }) => type === 'test'))) return work(inline(new Judge()));
  const { idleJudges } = threads;
  const thread = idleJudges.pop() ?? newThread('judge');
  const judge = inThread<Judge>(thread, signal);
  return thread.keptFor(async () => {
    try {
      return await work(judge);
    } finally {
      // If this fails, the thread has ended, and has forgotten all the same.
      await judge('forget').catch(() => {});
      idleJudges.push(thread);
    }
  });
}
