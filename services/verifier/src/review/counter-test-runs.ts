import { randomUUID } from 'node:crypto';
import type { CounterTest } from '@countersign/contracts/counter-test';
import { excerpt } from '@countersign/contracts/excerpt';
import type { Dispatch, DispatchedStep, RunResult } from '@countersign/contracts/run';
import type { Change } from '@countersign/proof/brief';
import { Inconclusive } from '@countersign/proof/inconclusive';
import type { CounterOutcome } from '@countersign/proof/judge-counter-test';
import type { Results } from '@countersign/proof/runs';
import { isWithin } from '@countersign/repo/paths/is-within';
import type { CleanContext } from '../clean-context';
import type { Progress } from '../progress';
import { Runs } from '../runs/runs';
import type { Judge } from '../scans/judge';
import type { Remote } from '../scans/remote';
import type { Source } from '../workspace/mirrors';

const OUTPUT_BYTES = 3000;
const LEAST_SECONDS = 60;

/** One run of one claim, as it is being checked. */
export interface Checking {
  dispatch: Dispatch;
  context: CleanContext;
  signal: AbortSignal;
  onProgress?: Progress;
  judge: Remote<Judge>;
}

/** The commits that the claim's steps were judged on. */
export interface Claimed {
  source: Source;
  change: Change;
}

/** Runs counter-tests on a claim whose steps have passed, each as one more step with `files`. */
export class CounterTestRuns {
  constructor(
    private readonly checking: Checking,
    private readonly claimed: Claimed,
    private readonly passed: RunResult,
  ) {}

  /** A new test must leave the claim's files in place. A kept one replaces whatever a maker has since put at its paths. */
  async runNew(test: CounterTest): Promise<CounterOutcome> {
    const { source } = this.claimed;
    const claimed = [...source.whole(source.head).files.keys()];
    const taken = Object.keys(test.files ?? {}).find((path) =>
      claimed.some((file) => isWithin(file, path) || isWithin(path, file)),
    );
    if (taken === undefined) return this.run(test);
    return { status: 'not_run', output: `Its file ${taken} would replace one of the claim's. It needs a new path.` };
  }

  async run(test: CounterTest): Promise<CounterOutcome> {
    const { context, dispatch, signal, onProgress, judge } = this.checking;
    const { source, change } = this.claimed;
    const visible = dispatch.steps.filter(({ hidden }) => !hidden);
    const steps = await judge('begin', { ...dispatch, steps: [...visible, this.stepOf(test)] });
    const brief = { dispatch, change, steps };
    const outcome = await new Runs(context, brief, source, signal).until<CounterOutcome>(
      (made) => judge('judgeCounterTest', unlessOurFault(made)),
      () => onProgress?.(`running the reviewer’s test ${test.name}`),
    );
    return { ...outcome, output: outcome.output && excerpt(outcome.output, OUTPUT_BYTES) };
  }

  private stepOf({ command, files = {} }: CounterTest): DispatchedStep {
    const longestMs = Math.max(0, ...this.passed.steps.map(({ duration_ms = 0 }) => duration_ms));
    const timeout = LEAST_SECONDS + 2 * Math.ceil(longestMs / 1000);
    // Runs are known by the names of their steps, and a step of the contract may have any name.
    return { type: 'test', name: randomUUID(), command, files, timeout, by_maker: false };
  }
}

/** A full disk or a broken sandbox says nothing of the test, so the whole run is tried again. */
function unlessOurFault(results: Results): Results {
  const run = [...results.values()].find(({ unable }) => unable && !unable.unfit);
  if (run) throw new Inconclusive(`A counter-test could not be run: ${run.summary.actual}`);
  return results;
}
