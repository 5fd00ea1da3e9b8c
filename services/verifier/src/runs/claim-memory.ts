import { hash } from 'node:crypto';
import { canonicalJson } from '@countersign/contracts/canonical-json';
import { type Brief, type ReadyStep, stepsBefore, stepsSharing } from '@countersign/proof/brief';
import { lacksIn } from '@countersign/proof/lacks';
import { failsBeyondTests, type Run, type RunRequest } from '@countersign/proof/runs';
import type { Version } from '@countersign/proof/versions/version';
import type { ClaimEnvironment } from '../environment/claim-environment';
import type { Source } from '../workspace/mirrors';
import type { BaseRuns } from './base-runs';
import { newFailuresIn } from '@countersign/proof/new-failures';
import { TrustedRuns } from './trusted-runs';

export type WholeRequest = RunRequest & { version: Version };

/** Where a run is kept: by its commit if it read git's history, and by its files otherwise. */
interface Keys {
  byCommit: string;
  byTree: string;
}

/** The machine is looked at once for a claim, so a run is never filed under programs that came after it. */
const machines = new WeakMap<ClaimEnvironment, string>();

/**
 * What one claim takes from the runs of earlier ones, and leaves to later ones. A run on a whole commit may serve as the
 * run of a later claim's base that has the same tree.
 */
export class ClaimMemory {
  private readonly runs: TrustedRuns;

  constructor(
    runs: BaseRuns,
    private readonly brief: Brief,
    private readonly source: Source,
    private readonly environment: ClaimEnvironment,
    private readonly signal: AbortSignal,
  ) {
    if (!machines.has(environment)) machines.set(environment, runs.machine());
    const base = brief.change?.base.commit ?? source.base;
    this.runs = new TrustedRuns(runs, source, { base, bundled: brief.dispatch.bundled });
  }

  /** Only a base is ever answered from memory. */
  async known(request: RunRequest): Promise<Run | undefined> {
    if (!isWhole(request) || request.version.isClaim) return undefined;
    const { byCommit, byTree } = this.keysOf(request);
    return this.runs.recall([byCommit, byTree], this.isPrivate(request.step));
  }

  /** A base that is being run early is waited for. */
  async recall(request: RunRequest, cancelled?: AbortSignal): Promise<Run | undefined> {
    if (!isWhole(request) || request.version.isClaim) return undefined;
    // The early run may end during the first look.
    const { underWay } = this.runs;
    const signal = cancelled ? AbortSignal.any([this.signal, cancelled]) : this.signal;
    const { byTree } = this.keysOf(request);
    return (await this.known(request)) ?? underWay?.(byTree, signal).then(() => this.known(request));
  }

  remember(request: RunRequest, run: Run): void {
    if (!isWhole(request) || request.step.within || run.unable) return;
    const { byCommit, byTree } = this.keysOf(request);
    const isPrivate = this.isPrivate(request.step) || this.mayBeTheMachines(run);
    this.runs.remember(readsHistory(run) ? byCommit : byTree, run, isPrivate);
    // The run with coverage failed because of it, and a later base must not be given that one.
    if (request.without === 'coverage') this.remember({ ...request, without: undefined }, run);
  }

  keysOf({ step, version, without }: WholeRequest): Keys {
    const { brief, source, environment } = this;
    const { parts, digest } = source.whole(version.commit);
    const namesCommit = [...stepsBefore(step, brief.steps), step].some(mentionsCommit);
    const steps = [...stepsSharing(step, brief.steps), step].map((each) => ({ ...each, ...ONLY_FOR_THE_JUDGEMENT }));
    const inputs = [
      machines.get(environment),
      environment.inputs,
      steps,
      namesCommit && brief.dispatch.commit,
      without,
    ];
    const keyOf = (files: unknown): string => hash('sha256', canonicalJson([inputs, files]));
    return { byCommit: keyOf(digest), byTree: keyOf(parts.map(({ path, tree, large }) => [path, tree, large])) };
  }

  /** Whether a run may name a hidden step's tests, or quote what was lent. */
  private isPrivate(step: ReadyStep): boolean {
    const borrows = [...stepsSharing(step, this.brief.steps), step].some(({ env, network }) => env?.length || network);
    return Boolean(step.hidden) || borrows || this.environment.lent.files.size > 0;
  }

  /** A failure for want of time, a package or a file may be gone on another worker, or once the machine is mended. */
  private mayBeTheMachines(run: Run): boolean {
    return failsBeyondTests(run) || newFailuresIn(run, this.brief).some(({ message }) => lacksIn(message).length > 0);
  }
}

const ONLY_FOR_THE_JUDGEMENT = Object.fromEntries(
  ['name', 'named', 'must_pass', 'proves', 'provenance', 'of_repository'].map((field) => [field, undefined]),
);

export const mentionsCommit = ({ command, expect }: ReadyStep): boolean => `${command}${expect}`.includes('{{commit}}');

const readsHistory = ({ footprint }: Run): boolean => footprint?.history ?? true;

const isWhole = (request: RunRequest): request is WholeRequest =>
  request.version?.overlays.length === 0 && !request.attempt && !request.only && !request.patch;
