import type { Brief, Change, ReadyStep } from '@countersign/proof/brief';
import { ClaimFailed, Inconclusive, MissingTool, outcomeOf } from '@countersign/proof/inconclusive';
import { toReport } from '@countersign/proof/report';
import type { Results, Run, RunRequest } from '@countersign/proof/runs';
import type { CleanContext } from '../clean-context';
import { OutOfReach } from '../environment/checkout-environment';
import { ServiceFailed } from '../environment/server';
import type { Progress } from '../progress';
import type { Source } from '../workspace/mirrors';
import { SetupFailed } from '../workspace/setups';
import { announcerOf } from './announce';
import { CheckoutRuns } from './checkout-runs';
import { Lanes } from './lanes';
import { patiently } from './patiently';
import { type WatchedRequest, Workplace } from './workplace';

/** Makes the runs of one claim. */
export class Runs {
  private readonly inCheckouts: CheckoutRuns | undefined;

  constructor(
    private readonly context: CleanContext,
    private readonly brief: Brief,
    source: Source | undefined,
    private readonly signal: AbortSignal,
  ) {
    this.inCheckouts =
      source && new CheckoutRuns(context, { ...brief, change: brief.change as Change }, source, signal);
  }

  /** Makes the runs that `judge` asks for and gives it those, until it asks for none. Then it closes. */
  async until<Outcome extends object>(
    judge: (made: Results) => Promise<{ runs: WatchedRequest[] } | Outcome>,
    onProgress?: Progress,
  ): Promise<Outcome> {
    const lanes = new Lanes<WatchedRequest>(this.context.slot, {
      placeOf: (request) => this.inCheckouts?.places.nameFor(request),
      make: (request, cancelled, { alarm, tell }) =>
        this.make(
          { ...request, listener: { alarm, hear: (report) => tell({ ...EMPTY, report }) } },
          request.ahead ? undefined : onProgress,
          cancelled,
        ),
    });
    try {
      for (let made: Results = new Map(); ;) {
        const next = await judge(made);
        if (!('runs' in next)) return next;
        const wanted = next.runs.map((request) => this.withOwnStep(request));
        made = await this.recall(wanted.filter(({ key }) => !lanes.has(key)));
        if (made.size === 0) made = await lanes.advance(wanted);
      }
    } finally {
      await lanes.stop();
      await this.close();
    }
  }

  /** What keeps a run from being made is a run too. */
  async make(request: WatchedRequest, onProgress?: Progress, cancelled?: AbortSignal): Promise<Run> {
    const announce = onProgress && announcerOf(request, onProgress);
    const { slot } = this.context;
    if (request.step.type === 'http') slot?.release();
    else await slot?.hold();
    const started = performance.now();
    announce?.running();
    const made = request.version && this.inCheckouts?.make(request, { announce, cancelled });
    const run = await (made ?? this.outside(request)).catch(unable);
    return run.remembered ? run : { ...run, ms: performance.now() - started };
  }

  /** Leaves runs that the judgement put together to later claims, as those that were made are left. */
  async remember(carried: [RunRequest, Run][]): Promise<void> {
    for (const [request, run] of carried)
      (await this.inCheckouts?.memory())?.remember(this.withOwnStep(request), { ...run, carried: undefined });
  }

  async close(): Promise<void> {
    const places = this.inCheckouts?.places;
    if (places && !places.isEmpty) await this.context.chores.leave(() => places.dispose());
  }

  /** A judge in another thread names a copy of the step, which has no place among the others. */
  private withOwnStep<Request extends RunRequest>(request: Request): Request {
    return { ...request, step: this.brief.steps.find(({ name }) => name === request.step.name) as ReadyStep };
  }

  /** What is known already may make the rest needless, so nothing starts before the judge has it. */
  private async recall(requests: RunRequest[]): Promise<Results> {
    const known = new Map<string, Run>();
    for (const request of requests.filter(({ version }) => version)) {
      // Whatever keeps the environment from being read becomes the result of the run.
      const run = await this.inCheckouts?.memory().then(
        (memory) => memory.known(request),
        () => undefined,
      );
      if (run) known.set(request.key, run);
    }
    return known;
  }

  private async outside(request: RunRequest): Promise<Run> {
    const { context, signal } = this;
    const { step } = request;
    const { commit } = this.brief.dispatch;
    if (step.type === 'test') {
      return patiently(request, { signal, slot: context.slot }, () => {
        const place = new Workplace(context, { commit, signal, open: () => context.checkouts.empty() });
        return place.run(step, [], request).finally(() => place.dispose());
      });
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
}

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
