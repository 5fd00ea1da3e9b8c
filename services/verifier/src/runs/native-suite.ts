import type { Dispatch, DispatchedRepository } from '@countersign/contracts/run';
import type { ReadyStep } from '@countersign/proof/brief';
import { whole } from '@countersign/proof/versions/version';
import type { Tree } from '@countersign/repo/git/trees';
import { toolRoleOf } from '@countersign/repo/paths/names';
import { SANDBOX_ID } from '@countersign/sandbox/user';
import type { CleanContext } from '../clean-context';
import { CheckoutEnvironment } from '../environment/checkout-environment';
import { readEnvironment } from '../environment/claim-environment';
import { readUnchanged, readySteps } from '../read-claim';
import type { Checkout } from '../workspace/checkouts';
import type { Source } from '../workspace/mirrors';
import { applyChanges, type Changes } from '../workspace/overlays';

export interface NativeRun {
  duration_ms: number;
  passed: boolean;
}

/** A checkout that has been set up, and in which the suite has run. */
interface Desk {
  /** The set-up and the commands that it was opened for. */
  terms: string;
  /** It keeps the history that the checkout reads on disk. */
  source: Source;
  files: Tree;
  checkout: Checkout;
  environment: CheckoutEnvironment;
  steps: ReadyStep[];
}

/** Go would otherwise answer from its results of the last commit, and that is no run of the suite. */
const FORGET_RESULTS = '! command -v go || go clean -testcache';

/** Each command in a sandbox starts with an empty /tmp, where a developer's Jest, for one, finds its cache. */
const KEEP_TEMPORARY_FILES = { prelude: 'export TMPDIR=~/tmp; mkdir -p ~/tmp\n' };

function changesBetween(then: Tree, now: Tree): Changes {
  const paths = [...new Set([...then.keys(), ...now.keys()])];
  const differs = (path: string): boolean =>
    then.get(path)?.id !== now.get(path)?.id || then.get(path)?.mode !== now.get(path)?.mode;
  return new Map(paths.filter(differs).map((path) => [path, now.get(path)]));
}

const mayNeedSetup = (changes: Changes): boolean =>
  [...changes.keys()].some((path) => ['dependencies', 'build'].includes(toolRoleOf(path) ?? ''));

/**
 * What a verdict is measured against: the same commands without probes, as a developer runs them, in one checkout that
 * goes from commit to commit and keeps whatever it has built. It decides nothing, and fills no cache of a verdict's.
 */
export class NativeSuite {
  private desk: Desk | undefined;

  constructor(
    private readonly context: CleanContext,
    private readonly signal: AbortSignal,
  ) {}

  /** Times the suite on the dispatch's commit. Call it after the verdict, which would else find the set-up made. */
  async time(dispatch: Dispatch): Promise<NativeRun> {
    const { mirrors } = this.context;
    const repository = dispatch.repository as DispatchedRepository;
    const terms = JSON.stringify([repository.setup, dispatch.steps]);
    const source = await mirrors.open({ repository, commit: dispatch.commit }, this.signal);
    try {
      const { files } = source.whole(source.head);
      const needsSetup = (then: Tree): boolean =>
        Boolean(repository.setup) && mayNeedSetup(changesBetween(then, files));
      if (this.desk && (this.desk.terms !== terms || needsSetup(this.desk.files))) await this.close();
      // Where it can, the warm-up is on the base, so that the timed run has the change to build.
      const start = needsSetup(source.whole(source.base).files) ? source.head : source.base;
      const desk = this.desk ?? (await this.open(dispatch, start, terms));
      await applyChanges(source.mirror, changesBetween(desk.files, files), desk.checkout.directory, SANDBOX_ID);
      desk.files = files;
      return await this.run(desk);
    } catch (error) {
      await this.close();
      throw error;
    } finally {
      await source.release();
    }
  }

  async close(): Promise<void> {
    const { desk } = this;
    this.desk = undefined;
    await desk?.checkout.dispose().finally(desk.source.release);
  }

  private async open(given: Dispatch, commit: string, terms: string): Promise<Desk> {
    const { context, signal } = this;
    // What a maker's step has built is never kept for a claim.
    const dispatch = { ...given, commit, steps: given.steps.map((step) => ({ ...step, by_maker: true })) };
    const source = await context.mirrors.openAt(dispatch.repository as DispatchedRepository, commit, signal);
    try {
      const change = await readUnchanged(source);
      const brief = { dispatch, change, steps: await readySteps(dispatch, change) };
      const declared = await readEnvironment(context, brief, source, signal);
      const environment = new CheckoutEnvironment(context, brief, declared, whole(change, 'base'), signal);
      const { files } = source.whole(commit);
      const checkout = await environment.open(source);
      this.desk = { terms, source, files, checkout, environment, steps: brief.steps };
    } catch (error) {
      await source.release();
      throw error;
    }
    await this.run(this.desk);
    return this.desk;
  }

  private async run({ checkout, environment, steps, source }: Desk): Promise<NativeRun> {
    const { context, signal } = this;
    let [ms, passed] = [0, true];
    for (const step of steps) {
      // The clock starts once the repository's services are up.
      await environment.run(checkout, step, {}, async (place) => {
        await place.checkout.run({ command: FORGET_RESULTS, timeoutSeconds: 60, signal });
        const started = performance.now();
        const execution = await context.steps.execute(
          step,
          { ...place, commit: source.head, signal },
          KEEP_TEMPORARY_FILES,
        );
        ms += performance.now() - started;
        passed &&= execution.comparison.passed;
        return { execution };
      });
    }
    return { duration_ms: Math.round(ms), passed };
  }
}
