import { randomUUID } from 'node:crypto';
import type { CounterTest } from '@countersign/contracts/counter-test';
import { excerpt } from '@countersign/contracts/excerpt';
import type { Dispatch, DispatchedStep, RunResult } from '@countersign/contracts/run';
import type { Change } from '@countersign/proof/brief';
import { Inconclusive } from '@countersign/proof/inconclusive';
import { type CounterOutcome, judgeCounterTest } from '@countersign/proof/judge-counter-test';
import type { Run } from '@countersign/proof/runs';
import { isWithin } from '@countersign/repo/paths/is-within';
import type { CleanContext } from '../clean-context';
import { readChange, readySteps } from '../read-claim';
import { Runs } from '../runs/runs';
import type { Source } from '../workspace/mirrors';

const OUTPUT_BYTES = 3000;
const LEAST_SECONDS = 60;

/** Runs counter-tests on a claim whose steps have passed, each as one more step with `files`. */
export class CounterTestRuns {
  private change: Promise<Change> | undefined;

  constructor(
    private readonly context: CleanContext,
    private readonly dispatch: Dispatch,
    private readonly source: Source,
    private readonly passed: RunResult,
    private readonly signal: AbortSignal,
  ) {}

  /** A new test must leave the claim's files in place. A kept one replaces whatever a maker has since put at its paths. */
  async runNew(test: CounterTest): Promise<CounterOutcome> {
    const claimed = [...(await this.context.checkouts.tree(this.source, this.source.head)).keys()];
    const taken = Object.keys(test.files ?? {}).find((path) =>
      claimed.some((file) => isWithin(file, path) || isWithin(path, file)),
    );
    if (taken === undefined) return this.run(test);
    return { status: 'not_run', output: `Its file ${taken} would replace one of the claim's. It needs a new path.` };
  }

  async run(test: CounterTest): Promise<CounterOutcome> {
    const { context, dispatch, source, signal } = this;
    const change = await (this.change ??= readChange(context, source).then((read) => read.change));
    const visible = dispatch.steps.filter(({ hidden }) => !hidden);
    const steps = await readySteps({ ...dispatch, steps: [...visible, this.stepOf(test)] }, change);
    const brief = { dispatch, change, steps };
    const [runs, results] = [new Runs(context, brief, source, signal), new Map<string, Run>()];
    try {
      for (;;) {
        const next = judgeCounterTest(brief, results);
        if (!('runs' in next)) return { ...next, output: next.output && excerpt(next.output, OUTPUT_BYTES) };
        for (const request of next.runs) results.set(request.key, unlessOurFault(await runs.make(request)));
      }
    } finally {
      await runs.close();
    }
  }

  private stepOf({ command, files = {} }: CounterTest): DispatchedStep {
    const longestMs = Math.max(0, ...this.passed.steps.map(({ duration_ms = 0 }) => duration_ms));
    const timeout = LEAST_SECONDS + 2 * Math.ceil(longestMs / 1000);
    // Runs are known by the names of their steps, and a step of the contract may have any name.
    return { type: 'test', name: randomUUID(), command, files, timeout, by_maker: false };
  }
}

/** A full disk or a broken sandbox says nothing of the test, so the whole run is tried again. */
function unlessOurFault(run: Run): Run {
  if (run.unable && !run.unable.unfit) throw new Inconclusive(`A counter-test could not be run: ${run.summary.actual}`);
  return run;
}
