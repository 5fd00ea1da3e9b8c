import type { CleanContext } from '../clean-context';
import { ClaimFailed, Inconclusive, MissingTool } from '@countersign/proof/inconclusive';
import type { Checkout } from '../workspace/checkouts';
import { SetupFailed } from '../workspace/setups';
import type { ReadyStep } from './ready-step';
import { findRewritten, type Watched } from './rewritten-files';
import { runStep } from './run-step';
import type { StepRun } from './step-run';

export interface LaneOptions {
  context: CleanContext;
  /** What `{{commit}}` stands for. */
  commit?: string;
  signal: AbortSignal;
  open(): Promise<Checkout>;
  files: string[];
  watched?: Watched;
  /** For a version that the claim need not make work: a failed setup or a missing tool is then just a failed run. */
  mayBeUnfit?: boolean;
}

/** One version of the repository in one checkout, where a step finds what the steps before it have built. */
export class Lane {
  private checkout: Promise<Checkout> | undefined;
  private readonly runs = new Map<ReadyStep, StepRun>();

  constructor(private readonly options: LaneOptions) {}

  /** Runs those of `earlier` that have not run here, then the step unless it has. */
  async run(step: ReadyStep, earlier: ReadyStep[]): Promise<StepRun> {
    for (const before of earlier.filter((each) => !this.runs.has(each))) {
      await this.rerun(before).catch((error) => {
        // Its own result says so.
        if (!(error instanceof Inconclusive)) throw error;
      });
    }
    return this.runs.get(step) ?? this.rerun(step);
  }

  async rerun(step: ReadyStep): Promise<StepRun> {
    const { context, commit, signal, files, open, mayBeUnfit, watched } = this.options;
    try {
      const checkout = await (this.checkout ??= open());
      const run = await runStep(context, step, { checkout, commit, signal, files });
      if (!run.cutOff) run.rewritten = await findRewritten(checkout, step.files ?? {}, watched);
      this.runs.set(step, run);
      return run;
    } catch (error) {
      const isUnfit = error instanceof MissingTool || error instanceof SetupFailed || error instanceof ClaimFailed;
      if (!mayBeUnfit || !isUnfit) throw error;
      const exit = { expected: "it runs with the base's tests and scripts", actual: error.message };
      return { exit, rewritten: [], log: '', notes: [] };
    }
  }

  async dispose(): Promise<void> {
    await (await this.checkout?.catch(() => undefined))?.dispose();
  }
}
