import { type Brief, type Change, type ReadyStep, sharesCheckout, stepsBefore } from '@countersign/proof/brief';
import { ClaimFailed, Inconclusive, MissingTool, outcomeOf } from '@countersign/proof/inconclusive';
import { toReport } from '@countersign/proof/report';
import type { Results, Run, RunRequest } from '@countersign/proof/runs';
import { type Version, whole } from '@countersign/proof/versions/version';
import type { Tree } from '@countersign/repo/git/trees';
import type { CleanContext } from '../clean-context';
import { blameService } from '../environment/blame-service';
import { CheckoutEnvironment, OutOfReach } from '../environment/checkout-environment';
import { type ClaimEnvironment, readEnvironment } from '../environment/claim-environment';
import { ServiceFailed } from '../environment/server';
import type { Progress } from '../progress';
import { untilSettled } from '../steps/steps';
import type { Source } from '../workspace/mirrors';
import { SetupFailed } from '../workspace/setups';
import { type Announcer, announcerOf } from './announce';
import { ClaimMemory } from './claim-memory';
import { type WatchedRequest, Workplace } from './workplace';

/** Makes the runs of one claim, each in the checkout of its version. */
export class Runs {
  private readonly places = new Map<string, Workplace>();
  private environment: Promise<ClaimEnvironment> | undefined;

  constructor(
    private readonly context: CleanContext,
    private readonly brief: Brief,
    private readonly source: Source | undefined,
    private readonly signal: AbortSignal,
  ) {}

  /** Makes the runs that `judge` asks for and gives it those, until it asks for none. Then it closes. */
  async until<Outcome extends object>(
    judge: (made: Results) => Promise<{ runs: WatchedRequest[] } | Outcome>,
    onProgress?: Progress,
  ): Promise<Outcome> {
    try {
      for (let made = new Map<string, Run>(); ;) {
        const next = await judge(made);
        if (!('runs' in next)) return next;
        made = new Map();
        for (const request of next.runs) {
          // A judge in another thread names a copy of the step, which has no place among the others.
          const step = this.brief.steps.find(({ name }) => name === request.step.name) as ReadyStep;
          made.set(request.key, await this.make({ ...request, step }, onProgress));
        }
      }
    } finally {
      await this.close();
    }
  }

  /** What keeps a run from being made is a run too. */
  async make(request: WatchedRequest, onProgress?: Progress): Promise<Run> {
    const { step, version } = request;
    const { slot } = this.context;
    if (step.type === 'http') slot?.release();
    else await slot?.hold();
    const started = performance.now();
    const announce = onProgress && announcerOf(request, onProgress);
    announce?.running();
    const made = version ? this.inCheckout(request, version, announce) : this.outside(request);
    const run = await made.catch((error: unknown) => this.blame(error, request)).catch(unable);
    return run.remembered ? run : { ...run, ms: performance.now() - started };
  }

  async close(): Promise<void> {
    const places = [...this.places.values()];
    if (places.length > 0) await this.context.chores.leave(() => Promise.all(places.map((place) => place.dispose())));
  }

  private async blame(error: unknown, { key, step, version, without }: RunRequest): Promise<never> {
    const { change } = this.brief;
    if (!(error instanceof ServiceFailed) || !version?.isClaim || !change?.edits.size) throw error;
    const anew = { key, step, without, attempt: 1, fresh: true };
    return blameService(error, step.hidden, (side) => this.inCheckout(anew, whole(change, side)));
  }

  private async outside(request: RunRequest): Promise<Run> {
    const { context, signal } = this;
    const { step } = request;
    const { commit } = this.brief.dispatch;
    if (step.type === 'test') {
      const open = (): Promise<Run> => {
        const place = new Workplace(context, { commit, signal, open: () => context.checkouts.empty() });
        return place.run(step, [], request).finally(() => place.dispose());
      };
      return this.patiently(request, open);
    }
    const {
      status,
      expected = '',
      actual = '',
      log = '',
      notes = [],
    } = await context.steps.run(step, { commit, signal, slot: context.slot });
    return { ...EMPTY, summary: { expected, actual }, failure: status === 'failed' ? 'expect' : undefined, log, notes };
  }

  private async inCheckout(request: WatchedRequest, version: Version, announce?: Announcer): Promise<Run> {
    const { context, source, brief } = this;
    const { step } = request;
    const before = stepsBefore(step, brief.steps);
    const claim = { ...brief, change: brief.change as Change };
    const environment = await (this.environment ??= readEnvironment(context, claim, source as Source, this.signal));
    const memory = new ClaimMemory(context.baseRuns, brief, source as Source, environment, this.signal);
    const known = await memory.recall(request);
    if (known) return known;

    const place = await this.placeFor(request, version, environment, announce);
    const wishes = { ...request, onStart: announce?.running };
    const run =
      version.commit === source?.head
        ? await this.patiently(request, () => place.run(step, before, wishes))
        : await place.run(step, before, wishes);
    memory.remember(request, run);
    return run;
  }

  /** Under `within`, the claim's code is run until it passes. */
  private async patiently({ step, attempt }: RunRequest, once: () => Promise<Run>): Promise<Run> {
    if (!step.within || attempt) return once();
    let last = EMPTY;
    const { notes = [] } = await untilSettled(step, { signal: this.signal, slot: this.context.slot }, async () => {
      last = await once();
      return { name: step.name, status: last.failure ? 'failed' : 'passed' };
    });
    return { ...last, notes: [...last.notes, ...notes] };
  }

  /** A maker's step never prepares the ground for an assigner's, and a hidden one shares with none. */
  private async placeFor(
    { step, fresh, without }: RunRequest,
    version: Version,
    claim: ClaimEnvironment,
    announce?: Announcer,
  ): Promise<Workplace> {
    const { context, signal } = this;
    const source = this.source as Source;
    const name = JSON.stringify([version.key, groupOf(step), without, fresh && step.name]);
    if (fresh) await this.places.get(name)?.dispose();
    const { commit, overlays } = version;
    const environment = new CheckoutEnvironment(context, this.brief, claim, version, signal);
    const files = (): Promise<Tree> => context.checkouts.files(source, commit, overlays);
    const place =
      (fresh ? undefined : this.places.get(name)) ??
      new Workplace(context, {
        commit: this.brief.dispatch.commit,
        signal,
        open: async () => {
          announce?.settingUp();
          const tree = await files();
          return environment.furnish(await context.checkouts.create(source, commit, { overlays, signal }), tree);
        },
        files,
        environment,
      });
    this.places.set(name, place);
    return place;
  }
}

const groupOf = (step: ReadyStep): string | boolean => (sharesCheckout(step) ? step.by_maker : step.name);

const EMPTY: Run = {
  summary: { expected: 'it can be run', actual: '' },
  report: toReport([]),
  probed: false,
  rewritten: [],
  ms: 0,
  commandMs: 0,
  log: '',
  notes: [],
};

function unable(error: unknown): Run {
  const { outcome, reason } = outcomeOf(error);
  const unfit = [MissingTool, SetupFailed, ServiceFailed, OutOfReach, ClaimFailed].some(
    (kind) => error instanceof kind,
  );
  const culprit = error instanceof Inconclusive ? error.culprit : undefined;
  return {
    ...EMPTY,
    summary: { ...EMPTY.summary, actual: reason },
    failure: 'exit',
    unable: { outcome, unfit, culprit },
  };
}
