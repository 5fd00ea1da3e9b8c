import { setTimeout as sleep } from 'node:timers/promises';
import { limits } from '@countersign/contracts/limits';
import type { DispatchedStep, StepResult } from '@countersign/contracts/run';
import { needsCheckout } from '@countersign/proof/brief';
import { MissingTool } from '@countersign/proof/inconclusive';
import type { CommandResult } from '@countersign/sandbox/bubblewrap';
import type { Mount } from '@countersign/sandbox/sandbox';
import type { SandboxHost } from '@countersign/sandbox/sandbox-host';
import { failingEarly } from '@countersign/repo/shell/failing-early';
import { compareEnding } from '../scans/threads';
import type { PoolSettings } from '../settings';
import type { Slot } from '../worker/slots';
import type { Checkout, Checkouts } from '../workspace/checkouts';
import { describeEnd, missingTool } from './command-outcome';
import { type Comparison, Expectations, fillCommit } from './expectations';
import type { HttpClient } from './http-client';
import { runHttpStep } from './http-step';
import { borrow, lendFiles } from './lending';
import { cleanLog } from './log';
import { toolSettings } from './tool-settings';

export interface StepPlace {
  /** What `{{commit}}` stands for: the claimed commit, not its merge. */
  commit?: string;
  /** Ignored by an HTTP step and by one with `checkout: false`. */
  checkout?: Checkout;
  signal?: AbortSignal;
  slot?: Slot;
  /** What could be credentials in the files that the repository has lent to the checkout. */
  secrets?: string[];
}

/** What a test runner adds to a step. */
export interface Additions {
  /** Shell lines that run before the step's own command. */
  prelude?: string;
  mounts?: Mount[];
}

/** One run of a step's command. `stdout` and `stderr` are raw: pass what is taken from them through `clean`. */
export interface Execution extends CommandResult {
  /** The step's `expect` and exit code against what happened. Never passes after a timeout or past a limit. */
  comparison: Comparison;
  /** Both streams, redacted and bounded. */
  log: string;
  notes: string[];
  /** Redacts credentials and all that was lent, and bounds the text. */
  clean(text: string, maxBytes?: number): string;
  /** Whether anything was lent that only `clean` knows to redact. */
  hasSecrets: boolean;
}

const MORE_TIME =
  'If it only needs more time, raise the `timeout` of the step, or that of its repository with --timeout SECONDS.';
const FIRST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 5000;

/**
 * Repeats `attempt` until it passes or the step's `within` is over, and sets `duration_ms` to the time it all took.
 * A step that pauses for longer than it runs gives up its slot for the pause.
 */
export async function untilSettled(
  step: DispatchedStep,
  { signal, slot }: Pick<StepPlace, 'signal' | 'slot'>,
  attempt: () => Promise<StepResult>,
): Promise<StepResult> {
  const started = performance.now();
  for (let attempts = 1, began = started; ; attempts++, began = performance.now()) {
    signal?.throwIfAborted();
    const result = await attempt();
    signal?.throwIfAborted();
    const ended = performance.now();
    const left = (step.within ?? 0) * 1000 - (ended - started);
    if (result.status === 'passed' || left <= 0) {
      result.duration_ms = Math.round(ended - started);
      if (attempts > 1) result.notes = [...(result.notes ?? []), `Tried ${attempts} times.`];
      return result;
    }
    const pauseMs = Math.min(left, LONGEST_PAUSE_MS, FIRST_PAUSE_MS * attempts);
    if (pauseMs > ended - began) slot?.release();
    await sleep(pauseMs, undefined, { signal });
    // Behind a long suite, the next attempt would come after `within` and judge another moment than was asked about.
    if (step.type !== 'http') slot?.holdAtOnce();
  }
}

/** Runs steps. Each method throws Inconclusive when the step could not be checked. */
export class Steps {
  constructor(
    private readonly settings: PoolSettings,
    private readonly sandbox: SandboxHost,
    private readonly checkouts: Checkouts,
    private readonly http: Record<'assigner' | 'maker', HttpClient>,
  ) {}

  /** Judges a step by its `expect` and its exit code or status, honouring `within`. */
  run(step: DispatchedStep, place: StepPlace): Promise<StepResult> {
    return untilSettled(step, place, async () => {
      if (step.type === 'http')
        return runHttpStep(step, place.commit, this.http[step.by_maker ? 'maker' : 'assigner'], place.signal);
      const { comparison, log, notes } = await this.execute(step, place);
      const { passed, expected, actual } = comparison;
      const status = passed ? 'passed' : 'failed';
      return { name: step.name, status, expected, actual, ...(log && { log }), ...(notes.length > 0 && { notes }) };
    });
  }

  /** Lays in the step's `files` and runs its command once, with its `timeout` and what it may borrow from the pool. */
  async execute(
    step: DispatchedStep,
    { commit, checkout, signal, secrets: ofRepository = [] }: StepPlace,
    additions: Additions = {},
  ): Promise<Execution> {
    const claimed = needsCheckout(step) ? checkout : undefined;
    const loan = borrow(step, claimed !== undefined, this.settings);
    const expectations = new Expectations(step, commit);
    const command = (additions.prelude ?? '') + (await failingEarly(fillCommit(step.command, commit)));
    const timeoutSeconds = step.timeout ?? limits.usualStepSeconds;

    const lent = await lendFiles(loan.files, this.sandbox, claimed ? undefined : this.settings.environment.HOME);
    let place = claimed;
    try {
      place ??= await this.checkouts.empty();
      await place.write(step.files ?? {});
      const result = await place.run({
        command,
        env: { ...(claimed && toolSettings(claimed.path !== undefined && !loan.network)), ...loan.env },
        mounts: [...lent.mounts, ...(additions.mounts ?? [])],
        network: loan.network,
        timeoutSeconds,
        signal,
      });
      const secrets = [
        ...Object.values(loan.env).filter((value) => !loan.files.includes(value)),
        ...lent.secrets,
        ...ofRepository,
      ];
      const comparison =
        this.unfinished(command, result, expectations, timeoutSeconds) ??
        (await compareEnding(step, commit, { code: result.exitCode, texts: [result.stdout, result.stderr] }, secrets));
      const clean = (text: string, maxBytes?: number): string => cleanLog(text, secrets, maxBytes);
      const log = clean([result.stdout, result.stderr].filter(Boolean).join(result.stdout.endsWith('\n') ? '' : '\n'));
      const notes = [...loan.notes, ...(result.timedOut ? [MORE_TIME] : [])];
      return { ...result, comparison, log, notes, clean, hasSecrets: secrets.length > 0 };
    } finally {
      await Promise.all([lent.dispose(), place === claimed || place?.dispose()]);
    }
  }

  /** What is found of a command that did not run to its end, whatever it printed. */
  private unfinished(
    command: string,
    result: CommandResult,
    expectations: Expectations,
    timeoutSeconds: number,
  ): Comparison | undefined {
    if (result.timedOut || result.exceeded) {
      return {
        passed: false,
        expected: expectations.toString(),
        actual: describeEnd(result, timeoutSeconds, this.sandbox.limits),
      };
    }
    const tool = expectations.code === 127 ? undefined : missingTool(command, result);
    if (tool !== undefined) {
      throw new MissingTool(
        `The pool ${this.settings.pool} has no ${tool}. Its operator must put it on the worker's PATH, or the repository's setup must install it.`,
      );
    }
    return undefined;
  }
}
