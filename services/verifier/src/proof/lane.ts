import { hash } from 'node:crypto';
import type { Tree, TreeEntry } from '@countersign/git/trees';
import type { CleanContext } from '../clean-context';
import { ClaimFailed, Inconclusive } from '../inconclusive';
import type { Checkout } from '../workspace/checkouts';
import { SetupFailed } from '../workspace/setups';
import { type ReadyStep, runStep } from './run-step';
import type { StepRun } from './step-run';

export interface LaneOptions {
  context: CleanContext;
  /** What `{{commit}}` stands for. */
  commit?: string;
  signal: AbortSignal;
  open(): Promise<Checkout>;
  files: string[];
  /** Files that no run may change, and how to read them as they were committed. */
  watched?: { files: Tree; read(path: string): Promise<string> };
  /** For a version that the claim need not make work: a failed setup or a missing tool is then just a failed run. */
  mayBeUnfit?: boolean;
}

const MISSING_TOOL = /^The pool \S+ has no /;
const LARGEST_WATCHED_BYTES = 1024 * 1024;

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
    const { context, commit, signal, files, open, mayBeUnfit } = this.options;
    try {
      const checkout = await (this.checkout ??= open());
      const run = await runStep(context, step, { checkout, commit, signal, files });
      if (!run.cutOff) run.rewritten = await this.rewritten(checkout, step);
      this.runs.set(step, run);
      return run;
    } catch (error) {
      const lacksTool = error instanceof Inconclusive && MISSING_TOOL.test(error.message);
      if (!mayBeUnfit || !(lacksTool || error instanceof SetupFailed || error instanceof ClaimFailed)) throw error;
      const exit = { expected: "it runs with the base's tests and scripts", actual: (error as Error).message };
      return { exit, rewritten: [], log: '', notes: [] };
    }
  }

  async dispose(): Promise<void> {
    await (await this.checkout?.catch(() => undefined))?.dispose();
  }

  private async rewritten(checkout: Checkout, { files = {} }: ReadyStep): Promise<string[]> {
    const paths: string[] = [];
    const { watched } = this.options;
    for (const [path, entry] of watched?.files ?? []) {
      if (Object.hasOwn(files, path) || !entry.mode.startsWith('100') || entry.bytes > LARGEST_WATCHED_BYTES) continue;
      const text = await checkout.read(path);
      // A file that is not UTF-8 loses its hash in the reading, and is compared as it reads.
      const isSame = text?.includes('\uFFFD') ? text === (await watched?.read(path)) : isBlob(text, entry);
      if (!isSame) paths.push(path);
    }
    for (const [path, text] of Object.entries(files)) if ((await checkout.read(path)) !== text) paths.push(path);
    return paths;
  }
}

function isBlob(text: string | undefined, { id }: TreeEntry): boolean {
  return (
    text !== undefined && hash(id.length === 40 ? 'sha1' : 'sha256', `blob ${Buffer.byteLength(text)}\0${text}`) === id
  );
}
