import { constants } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { inert } from '@countersign/client/inert';
import type { WrongTests } from '@countersign/contracts/kind';
import type { Dispatch, RunResult } from '@countersign/contracts/run';
import { findBubblewrap } from '@countersign/local/programs';
import { testSteps } from '@countersign/trial/settings';
import { checkClaim } from '@countersign/verifier/check-claim';
import { type CleanContext, openCleanContext } from '@countersign/verifier/clean-context';
import { type NativeRun, NativeSuite } from '@countersign/verifier/runs/native-suite';
import { readConcurrency, readPoolSettings } from '@countersign/verifier/read-settings';
import { withSlots } from '@countersign/verifier/worker/slots';
import { environmentIn } from '../commands/environment-options';
import { UsageError } from '../errors';
import { type Proof, proofOf } from './proof';
import { StatusLine } from './status-line';
import type { Commands, Terms } from './terms';

export interface Change extends Commands {
  base: string;
  head: string;
  /** Its maker says that it changes no behaviour. */
  refactor?: boolean;
  /** A person must agree to that. */
  late?: boolean;
  wrongTests?: WrongTests;
}

/** Judges one change, and says so after `label` meanwhile. It gives nothing once the user has interrupted. */
export type Prove = (change: Change, label: string) => Promise<Proof | undefined>;

/** Times one warm run of the suite on the change's head. It gives nothing where that cannot be made. */
export type TimeSuite = (change: Change, label: string) => Promise<NativeRun | undefined>;

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** Runs `work` with one clean context, which keeps mirrors and set-ups in the data folder for the next time. */
export async function withProver<Result>(
  gitFolder: string,
  terms: Terms & { data: string },
  work: (prove: Prove, timeSuite: TimeSuite) => Promise<Result>,
): Promise<Result> {
  const { context, concurrency } = await openContext(resolve(terms.data));
  const status = new StatusLine();
  const interruption = new AbortController();
  const { signal } = interruption;
  const interrupt = (name: (typeof SIGNALS)[number]): void => {
    process.exitCode = 128 + constants.signals[name];
    interruption.abort();
  };
  for (const name of SIGNALS) process.on(name, interrupt);
  // A server remembers these for the repository, so that each holds only one claim.
  const flaky = new Set<string>();

  const prove: Prove = async (change, label) => {
    if (signal.aborted) return undefined;
    if (change.unreadable) return proofOf(change, inconclusive(change.unreadable), 0);
    // Clearing up after one verdict must not run into the time of the next.
    await context.chores.finish();
    const started = performance.now();
    const dispatch = dispatchOf(gitFolder, terms, change, [...flaky]);
    status.show(label);
    const onProgress = (doing: string): void => status.show(`${label}: ${doing}`);
    const result = await withSlots(concurrency, signal, (slot) =>
      checkClaim(dispatch, { ...context, slot }, signal, onProgress),
    ).catch(ownFault);
    if (signal.aborted) return undefined;
    for (const test of result.flaky_on_base ?? []) flaky.add(test);
    return proofOf(change, result, performance.now() - started);
  };

  const suite = new NativeSuite(context, signal);
  const timeSuite: TimeSuite = async (change, label) => {
    await context.chores.finish();
    status.show(`${label}: timing the suite by itself`);
    try {
      return await suite.time(dispatchOf(gitFolder, terms, change, [])).finally(() => status.show(''));
    } catch (error) {
      if (!signal.aborted) console.error(inert(`${label}: the suite could not be timed. ${(error as Error).message}`));
      return undefined;
    }
  };

  try {
    return await work(prove, timeSuite);
  } finally {
    status.show('Clearing up');
    await suite
      .close()
      .finally(context.close)
      .finally(() => status.close());
    for (const name of SIGNALS) process.off(name, interrupt);
    if (signal.aborted) console.error('Interrupted.');
  }
}

async function openContext(data: string): Promise<{ context: CleanContext; concurrency: number }> {
  if (process.platform !== 'linux') throw new UsageError('Tests run in a sandbox, which needs Linux.');
  let context: CleanContext;
  let concurrency: number;
  try {
    concurrency = readConcurrency();
    const settings = readPoolSettings();
    const bwrap = process.env.COUNTERSIGN_BWRAP || (await findBubblewrap());
    const hidden = [...settings.hidden, data];
    context = await openCleanContext({ ...settings, data: join(data, 'prove'), bwrap, hidden });
  } catch (cause) {
    throw new UsageError((cause as Error).message, { cause });
  }
  if (!context.sandboxFault) return { context, concurrency };
  await context.close();
  throw new UsageError(`No test can run without the sandbox, and it does not work here. ${context.sandboxFault}`);
}

const inconclusive = (reason: string): RunResult => ({
  outcome: 'inconclusive',
  reason,
  steps: [],
  findings: [],
  disclosures: [],
});

/** As on a server, a fault of ours says nothing about the change, and does not end a replay. */
const ownFault = (error: Error): RunResult => inconclusive(`Countersign failed: ${error.message}`);

function dispatchOf(url: string, terms: Terms, change: Change, flaky_tests: string[]): Dispatch {
  const { kind, coverage, protect = [], source, knownFailure: known_failures, wrongTest } = terms;
  const name = basename(basename(url) === '.git' ? dirname(url) : url);
  return {
    task_id: 'prove',
    claim: 1,
    run: 1,
    pool: 'default',
    steps: testSteps(change.tests).map((step) => ({
      ...step,
      coverage,
      by_maker: false,
      of_repository: true,
    })),
    commit: change.head,
    repository: {
      name,
      url,
      setup: change.setup,
      base: change.base,
      protect,
      source,
      known_failures,
      flaky_tests,
      ...environmentIn(terms),
    },
    kind,
    refactor: change.refactor ? (change.late ? 'late' : 'stated') : undefined,
    wrong_tests: change.wrongTests ?? wrongTest,
    gates: { modes: {}, waivers: [], scopes: [] },
    outward: false,
  };
}
