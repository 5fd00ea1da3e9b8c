import type { Tree } from '@countersign/repo/git/trees';
import type { CleanContext } from '../clean-context';
import { testsWith } from '@countersign/proof/report';
import type { Overlay } from '../workspace/overlays';
import { rememberBaseRun } from './base-runs';
import type { ClaimedChange } from './claimed-change';
import { Lane } from './lane';
import { namedScripts } from './ownership/named-scripts';
import { isMakersToWrite } from './named-tests';
import { isInSourceFolder } from './ownership/owned-paths';
import type { ReadyStep } from './ready-step';
import type { StepRun } from './step-run';
import { planVersions, type Versions } from './versions';

export interface Hearing {
  context: CleanContext;
  change: ClaimedChange;
  /** The claimed commit, not its merge. */
  commit?: string;
  signal: AbortSignal;
  /** Every step that runs in a checkout, in order. */
  steps: ReadyStep[];
}

/** Whether later steps may find what this one leaves in its checkout. */
export const sharesCheckout = (step: ReadyStep): boolean => !step.hidden && !step.files;

/** The versions of the repository on which some steps are run, each checked out when it is first needed. */
export class Trial {
  private readonly lanes = new Map<string, Lane>();
  private readonly baseRuns = new Map<ReadyStep, Promise<StepRun>>();
  private plan: Promise<Versions> | undefined;

  constructor(
    private readonly hearing: Hearing,
    private readonly steps: ReadyStep[],
  ) {}

  get change(): ClaimedChange {
    return this.hearing.change;
  }

  /** The earlier commands, such as a build, whose results this step may rely on. A maker's never feed an assigner's. */
  before(step: ReadyStep): ReadyStep[] {
    const { steps } = this.hearing;
    return steps
      .slice(
        0,
        steps.findIndex(({ name }) => name === step.name),
      )
      .filter(
        (each) => (each.type === 'command' || each.builds) && sharesCheckout(each) && (step.by_maker || !each.by_maker),
      )
      .filter((each) => !each.network && !each.env?.length);
  }

  onBase(step: ReadyStep): Promise<StepRun> {
    const { context, change, commit } = this.hearing;
    const { repository, base } = change.source;
    const steps = [...this.before(step), step].map((each) => ({ ...each, name: '', must_pass: undefined }));
    const text = JSON.stringify(steps).replaceAll('{{commit}}', commit ?? '');
    // The run serves claims with other contracts too, so it watches every file that one of them could protect.
    const lane = this.lane('base', base, [], { mayBeUnfit: true, watched: change.base });
    const inputs = [repository.url, repository.setup, base, text];
    const run = this.baseRuns.get(step) ?? rememberBaseRun(context, inputs, () => lane.run(step, this.before(step)));
    this.baseRuns.set(step, run);
    return run;
  }

  versions(): Promise<Versions> {
    return (this.plan ??= this.findOwned().then((named) => planVersions(this.change, named, this.commands())));
  }

  /** The claim's code under the base's tests. */
  async guarded(): Promise<Lane> {
    const { guarded } = await this.versions();
    const watched = await this.watched([]);
    return this.lane('guarded', this.change.source.head, guarded, { mayBeUnfit: guarded.length > 0, watched });
  }

  /** The same with the claim's version of what could be either product or helper, when it changed any. */
  async lenient(): Promise<Lane | undefined> {
    const { guarded, doubtful } = await this.versions();
    if (doubtful.length === 0) return undefined;
    const overlays = guarded.filter(({ path }) => !doubtful.includes(path));
    const watched = await this.watched(doubtful);
    return this.lane('lenient', this.change.source.head, overlays, { mayBeUnfit: true, watched });
  }

  /** The claim as it is, when that differs. */
  async claimed(): Promise<Lane | undefined> {
    const { guarded } = await this.versions();
    return guarded.length > 0 ? this.lane('claimed', this.change.source.head, [], {}) : undefined;
  }

  /** The claim as it is, but for what the contract protects. */
  async permitted(): Promise<Lane> {
    const { head, base } = this.change.source;
    const restored = (await this.versions()).protectedEdits.map((path) => ({ path, from: base }));
    if (restored.length > 0) return this.lane('permitted', head, restored, {});
    return (await this.claimed()) ?? this.guarded();
  }

  /** The base's code under the claim's tests, when those differ. */
  async reversed(): Promise<Lane | undefined> {
    const { reversed } = await this.versions();
    if (reversed.length === 0) return undefined;
    return this.lane('reversed', this.change.source.base, reversed, { mayBeUnfit: true });
  }

  async dispose(): Promise<void> {
    await Promise.all([...this.lanes.values()].map((lane) => lane.dispose()));
  }

  private async watched(except: string[]): Promise<Tree> {
    const { isOwned } = await this.versions();
    const isWatched = (path: string): boolean =>
      isOwned(path) && !except.includes(path) && !path.includes('node_modules/');
    return new Map([...this.change.base].filter(([path]) => isWatched(path)));
  }

  private commands(): string[] {
    return this.steps.flatMap((step) => [...this.before(step), step]).map(({ command }) => command);
  }

  /** What belongs to the assigner for its use rather than its name: scripts that steps run, and files that hold tests. */
  private async findOwned(): Promise<Set<string>> {
    const { base, read, touched } = this.change;
    if (touched.size === 0) return new Set();
    const named = await namedScripts(this.commands(), { files: new Set(base.keys()), read });
    for (const step of this.steps.filter((each) => each.type === 'test' && !isMakersToWrite(each, this.change))) {
      // The step's own turn reports a failure to run it.
      const report = (await this.onBase(step).catch(() => undefined))?.report;
      const tests = (['passed', 'failed', 'skipped'] as const).flatMap((status) => testsWith(report, status));
      const units = new Set(
        tests.map(({ unit }) => unit).filter((unit) => touched.has(unit) && !isInSourceFolder(unit)),
      );
      for (const unit of units) if (!/import\.meta\.vitest|^\s*>>> /m.test(await read(unit))) named.add(unit);
    }
    return named;
  }

  private lane(
    name: string,
    commit: string,
    overlays: Overlay[],
    { mayBeUnfit, watched }: { mayBeUnfit?: boolean; watched?: Tree },
  ): Lane {
    const { context, change, signal } = this.hearing;
    const lane =
      this.lanes.get(name) ??
      new Lane({
        context,
        signal,
        commit: this.hearing.commit,
        mayBeUnfit,
        watched: watched && { files: watched, read: change.read },
        files: change.files,
        open: () => context.checkouts.create(change.source, commit, { overlays, signal }),
      });
    this.lanes.set(name, lane);
    return lane;
  }
}
