import {
  type Brief,
  type Change,
  isSelfContained,
  type ReadyStep,
  sharesCheckout,
  stepsBefore,
  stepsSharing,
} from '@countersign/proof/brief';
import type { Run, RunRequest } from '@countersign/proof/runs';
import { type Version, whole } from '@countersign/proof/versions/version';
import type { Tree } from '@countersign/repo/git/trees';
import type { CleanContext } from '../clean-context';
import { blameService } from '../environment/blame-service';
import { CheckoutEnvironment } from '../environment/checkout-environment';
import { type ClaimEnvironment, readEnvironment } from '../environment/claim-environment';
import { ServiceFailed } from '../environment/server';
import type { Source } from '../workspace/mirrors';
import type { Announcer } from './announce';
import { ClaimMemory } from './claim-memory';
import { patiently } from './patiently';
import { groupOf, Places } from './places';
import { type WatchedRequest, Workplace } from './workplace';

export interface Circumstances {
  announce?: Announcer;
  /** Fires when this run is no longer wanted, though the claim's others are. */
  cancelled?: AbortSignal;
}

/** Makes the runs of one claim that have a version, each in a checkout of that. */
export class CheckoutRuns {
  readonly places = new Places();
  private opened: Promise<{ environment: ClaimEnvironment; memory: ClaimMemory }> | undefined;

  constructor(
    private readonly context: CleanContext,
    private readonly brief: Brief & { change: Change },
    private readonly source: Source,
    private readonly signal: AbortSignal,
  ) {}

  async memory(): Promise<ClaimMemory> {
    return (await this.open()).memory;
  }

  make(request: WatchedRequest, circumstances: Circumstances = {}): Promise<Run> {
    const { key, step, version, without } = request;
    const { change } = this.brief;
    return this.inPlace(request, circumstances).catch((error: unknown) => {
      if (!(error instanceof ServiceFailed) || !version?.isClaim || change.edits.size === 0) throw error;
      const anew = { key, step, without, attempt: 1, fresh: true };
      return blameService(error, step.hidden, (side) =>
        this.inPlace({ ...anew, version: whole(change, side) }, { cancelled: circumstances.cancelled }),
      );
    });
  }

  private open(): Promise<{ environment: ClaimEnvironment; memory: ClaimMemory }> {
    const { context, brief, source, signal } = this;
    return (this.opened ??= readEnvironment(context, brief, source, signal).then((environment) => ({
      environment,
      memory: new ClaimMemory(context.baseRuns, brief, source, environment, signal),
    })));
  }

  private inPlace(request: WatchedRequest, { announce, cancelled }: Circumstances): Promise<Run> {
    const { context, brief, source, signal } = this;
    const { step } = request;
    const version = request.version as Version;
    return this.places.use(request, cancelled, async (take) => {
      const { environment, memory } = await this.open();
      const known = await memory.recall(request, cancelled);
      if (known) return known;

      const open = (): Workplace => this.workplace(version, environment, announce);
      const runIn = (place: Workplace, before: ReadyStep[]): Promise<Run> => {
        const once = (): Promise<Run> => place.run(step, before, { ...request, onStart: announce?.running });
        return version.commit === source.head ? patiently(request, { signal, slot: context.slot }, once) : once();
      };
      const place = take(open);
      const first = await runIn(place, stepsBefore(step, brief.steps));
      const run = (await this.mayLackEarlierTests(request, first, place))
        ? await runIn(take(open, true), stepsSharing(step, brief.steps).filter(isSelfContained))
        : first;
      // Its checkout may have gone while it was searched for what the run had read.
      cancelled?.throwIfAborted();
      memory.remember(request, run);
      return run;
    });
  }

  /** A step may read what the tests before it wrote, such as their coverage, and those may not have had to run here. */
  private async mayLackEarlierTests(request: RunRequest, run: Run, place: Workplace): Promise<boolean> {
    const { step, only, patch, attempt } = request;
    if (!run.failure || run.failure === 'cut off' || only || patch || attempt || !isSelfContained(step)) return false;
    const earlier = stepsSharing(step, this.brief.steps).filter(isSelfContained);
    if (!sharesCheckout(step) || earlier.every((each) => groupOf(each) !== groupOf(step) || place.hasRun(each)))
      return false;
    const onBase = await (await this.memory()).known({ ...request, version: whole(this.brief.change, 'base') });
    return !onBase?.failure;
  }

  private workplace(version: Version, claim: ClaimEnvironment, announce?: Announcer): Workplace {
    const { context, source } = this;
    const { commit, overlays } = version;
    const disposed = new AbortController();
    const signal = AbortSignal.any([this.signal, disposed.signal]);
    const environment = new CheckoutEnvironment(context, this.brief, claim, version, signal);
    const files = (): Promise<Tree> => context.checkouts.files(source, commit, overlays);
    return new Workplace(context, {
      commit: this.brief.dispatch.commit,
      signal,
      onDispose: () => disposed.abort(),
      open: () => {
        announce?.settingUp();
        return environment.open(source);
      },
      files,
      environment,
    });
  }
}
