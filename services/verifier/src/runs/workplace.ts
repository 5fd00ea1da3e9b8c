import type { ReadyStep } from '@countersign/proof/brief';
import { Inconclusive } from '@countersign/proof/inconclusive';
import { type Observation, toReport } from '@countersign/proof/report';
import type { Run, RunOptions, RunRequest } from '@countersign/proof/runs';
import type { Tree } from '@countersign/repo/git/trees';
import type { Shape, Spot } from '@countersign/repo/syntax/functions/spot';
import { touchInside } from '@countersign/sandbox/disk/confined-files';
import type { CleanContext } from '../clean-context';
import type { CheckoutEnvironment, Furnished } from '../environment/checkout-environment';
import { type Launch, relaunchScript } from '../runners/launches';
import { observe, type Observed, type Observing } from '../runners/observe';
import { compareEnding } from '../scans/threads';
import { Expectations } from '../steps/expectations';
import type { Execution } from '../steps/steps';
import type { Checkout } from '../workspace/checkouts';

export interface WorkplaceOptions {
  /** What `{{commit}}` stands for. */
  commit?: string;
  signal: AbortSignal;
  open(): Promise<Checkout>;
  /** What the checkout holds. Absent for a step outside a repository. */
  files?(): Promise<Tree>;
  environment?: CheckoutEnvironment;
  /** Ends what may still be going on in the checkout, such as its set-up. */
  onDispose?(): void;
}

export type Wishes = RunOptions & Pick<Observing, 'onStart' | 'listener'> & { spots?: Record<string, Spot[]> };

/** A request with the spots of which its run is to report coverage. */
export type WatchedRequest = RunRequest & Pick<Wishes, 'spots' | 'listener'>;

const MESSAGE_BYTES = 1500;
/** Redacting a message takes about 50 µs, and only the first few are ever shown. */
const MOST_MESSAGES = 1000;

/** One checkout, opened when it is first needed, in which a step finds what the steps before it have built. */
export class Workplace {
  private checkout: Promise<Checkout> | undefined;
  /** Runs that were made only to prepare for a later step, and that nobody has asked for yet. */
  private readonly spare = new Map<string, Run>();
  private readonly done = new Set<string>();
  /** The files that mutants have replaced. Only mutants follow a mutant, so each only undoes the one before. */
  private readonly originals = new Map<string, string>();
  private stamp = 0;
  /** By step, what starts its runners without the rest of its command. */
  private readonly relaunches = new Map<string, Launch[]>();

  constructor(
    private readonly context: CleanContext,
    private readonly options: WorkplaceOptions,
  ) {}

  get hasMutants(): boolean {
    return this.originals.size > 0;
  }

  /** Whether a run of the step has ended here. */
  hasRun({ name }: ReadyStep): boolean {
    return this.relaunches.has(name);
  }

  async run(step: ReadyStep, before: ReadyStep[], wishes: Wishes): Promise<Run> {
    if (wishes.patch) return this.runPatched(step, before, wishes, wishes.patch);
    const run = await this.runAfter(step, before, wishes);
    if (!this.options.environment?.isUnfit) return run;
    this.checkout = this.checkout?.then((checkout) => checkout.dispose()).then(this.options.open);
    for (const known of [this.spare, this.done, this.relaunches]) known.clear();
    return this.run(step, before, wishes);
  }

  private async runAfter(step: ReadyStep, before: ReadyStep[], wishes: Wishes): Promise<Run> {
    for (const earlier of before.filter(({ name }) => !this.done.has(name))) {
      await this.runOnce(earlier, { without: wishes.without, spots: wishes.spots, onStart: wishes.onStart }).then(
        (run) => this.spare.set(earlier.name, run),
        (error: unknown) => {
          // Its own result says so.
          if (!(error instanceof Inconclusive)) throw error;
        },
      );
    }
    const spare = this.spare.get(step.name);
    this.spare.delete(step.name);
    return spare ?? this.runOnce(withinSeconds(step, wishes), wishes);
  }

  async dispose(): Promise<void> {
    this.options.onDispose?.();
    await (await this.checkout?.catch(() => undefined))?.dispose();
  }

  /** A checkout of its own for each mutant would cost more than most of their runs, and start with a cold build. */
  private async runPatched(
    step: ReadyStep,
    before: ReadyStep[],
    wishes: RunOptions,
    patch: Record<string, string>,
  ): Promise<Run> {
    const checkout = await (this.checkout ??= this.options.open());
    for (const path of Object.keys(patch).filter((each) => !this.originals.has(each)))
      this.originals.set(path, (await checkout.read(path)) ?? '');
    await checkout.write({ ...Object.fromEntries(this.originals), ...patch });
    // Python trusts its bytecode for as long as a file has the same size and the same second of change.
    this.stamp = Math.max(this.stamp + 1, Date.now() / 1000);
    await Promise.all([...this.originals.keys()].map((path) => touchInside(checkout.directory, path, this.stamp)));
    const isDirect = wishes.direct && this.relaunches.get(step.name)?.length;
    for (const earlier of isDirect ? [] : before) await this.runOnce(earlier, { ...wishes, only: [], direct: false });
    return this.runOnce(withinSeconds(step, wishes), wishes);
  }

  private async runOnce(
    step: ReadyStep,
    { only, byName, loadAll, mayMiss, vouched, bail, spots, direct, without, patch, onStart, listener }: Wishes,
  ): Promise<Run> {
    const { commit, signal, open, files, environment } = this.options;
    const checkout = await (this.checkout ??= open());
    const tree = await files?.();
    this.done.add(step.name);
    const expectations = new Expectations(step, commit);
    // A step that expects its tests to fail is about the exit code alone.
    const isProbed = !expectations.code;
    const started = performance.now();
    const observeIn = (place: Furnished): Promise<Observed> =>
      observe(this.context, tree ? step : { ...step, checkout: false }, {
        ...{ ...place, commit, signal, only, byName, loadAll, mayMiss, vouched, bail, watch: spots, onStart, listener },
        relaunch: direct ? relaunchScript(this.relaunches.get(step.name) ?? [], only) : undefined,
        files: [...(tree?.keys() ?? [])],
        tree,
        without: !isProbed ? 'probes' : without === 'coverage' ? undefined : without,
      });
    const { execution, observations, probed, launches } = await (environment
      ? environment.run(checkout, step, { only, patch }, observeIn)
      : observeIn({ checkout }));
    const commandMs = performance.now() - started;
    if (!patch && (!only || !this.relaunches.get(step.name)?.length)) this.relaunches.set(step.name, launches);
    const { passed, ...summary } = execution.comparison;
    const failure = passed ? undefined : await failureOf(execution, step, commit);
    checkout.trail?.note(step, observations, isProbed && without !== 'probes');
    const isWatched = (!only || vouched) && !patch && failure !== 'cut off';
    return {
      summary,
      failure,
      report: toReport(isProbed ? cleaned(observations, execution) : []),
      probed: probed && isProbed,
      ...((isWatched && (await checkout.trail?.follow(step.files))) || { rewritten: [] }),
      ms: 0,
      commandMs,
      log: execution.log,
      notes: execution.notes,
    };
  }
}

const withinSeconds = (step: ReadyStep, { seconds }: RunOptions): ReadyStep =>
  seconds ? { ...step, timeout: Math.min(step.timeout ?? Infinity, seconds) } : step;

async function failureOf(
  { timedOut, exceeded, stdout, stderr }: Execution,
  step: ReadyStep,
  commit?: string,
): Promise<Run['failure']> {
  if (timedOut || exceeded) return 'cut off';
  const { code = 0 } = new Expectations(step, commit);
  return (await compareEnding(step, commit, { code, texts: [stdout, stderr] })).passed ? 'exit' : 'expect';
}

/** The observations without credentials or what the step was lent. Only those of tests that did not pass are quoted. */
function cleaned(observations: Observation[], { clean, hasSecrets }: Execution): Observation[] {
  let room = MOST_MESSAGES;
  // The keys of a shape and the name of a function are quoted too.
  const cleanKeys = (_key: string, value: unknown): unknown =>
    typeof value === 'object' && value && !Array.isArray(value)
      ? Object.fromEntries(Object.entries(value).map(([key, inner]) => [clean(key, MESSAGE_BYTES), inner]))
      : value;
  return observations.map((seen) => {
    if (seen.kind === 'gave' && hasSecrets)
      return { ...seen, shape: JSON.parse(JSON.stringify(seen.shape, cleanKeys)) as Shape };
    if (seen.kind === 'watched' && seen.within) return { ...seen, within: clean(seen.within, MESSAGE_BYTES) };
    if (seen.kind !== 'test' && seen.kind !== 'broken') return seen;
    const isQuoted = seen.message && (seen.kind === 'broken' || seen.status !== 'passed') && room-- > 0;
    const message = isQuoted ? clean(seen.message ?? '', MESSAGE_BYTES) : undefined;
    return { ...seen, message, ...(seen.kind === 'test' && hasSecrets && { name: clean(seen.name, MESSAGE_BYTES) }) };
  });
}
