import type { EarlyRun } from '@countersign/contracts/base-run';
import { neededPart } from '@countersign/proof/absent-parts';
import { type Brief, type Change, needsCheckout, type ReadyStep, stepsBefore } from '@countersign/proof/brief';
import { changeOf } from '@countersign/proof/describe-change';
import { failsBeyondTests, type Run, type RunRequest } from '@countersign/proof/runs';
import type { CleanContext } from '../clean-context';
import { listCommits } from '../read-claim';
import { baseRequest, dispatchOnBase, memoryOfBase } from '../runs/base-alone';
import { mentionsCommit } from '../runs/claim-memory';
import { newFailuresIn } from '@countersign/proof/new-failures';
import { Runs } from '../runs/runs';
import { withJudge } from '../scans/threads';
import type { Source } from '../workspace/mirrors';

/** The claims that may come to wait for an early run. */
export interface Audience {
  /** Hears the keys of the runs that are yet to be made, first all of them and then fewer. */
  expect(keys: string[]): void;
  /** A claim has waited for one, so the rest are not niced. */
  readonly isWanted: boolean;
}

/** Any other step may act on the world, or is about the moment or the commit of a claim. */
const keepsToItself = (step: ReadyStep): boolean =>
  needsCheckout(step) && !step.hidden && !step.network && !step.env?.length && !step.within && !mentionsCommit(step);

/** A soft step is never compared with the base. */
export const earlySteps = (steps: ReadyStep[]): ReadyStep[] =>
  steps.filter((step) => !step.soft && [...stepsBefore(step, steps), step].every(keepsToItself));

/** Makes and remembers those runs of a base that are not known yet. */
export async function runBase(
  early: EarlyRun,
  context: CleanContext,
  signal: AbortSignal,
  audience: Audience,
): Promise<void> {
  const { repository } = early;
  const commit = repository.follow === undefined ? repository.base : undefined;
  const source = await context.mirrors.openAt(repository, commit, signal, context.bundles);
  try {
    const brief = await briefOf(early, source, signal);
    if (!neededPart(brief)) await runSteps(brief, source, { ...context }, signal, audience);
  } finally {
    await source.release();
  }
}

function briefOf(
  { steps, bundled }: EarlyRun,
  source: Source,
  signal: AbortSignal,
): Promise<Brief & { change: Change }> {
  const dispatch = dispatchOnBase(source, steps, bundled);
  const commits = listCommits(source, true);
  return withJudge(dispatch, signal, async (judge) => {
    const { edits, texts } = await judge('read', commits);
    return { dispatch, change: changeOf(edits, commits, texts), steps: await judge('begin', dispatch) };
  });
}

async function runSteps(
  brief: Brief & { change: Change },
  source: Source,
  context: CleanContext,
  signal: AbortSignal,
  audience: Audience,
): Promise<void> {
  const memory = await memoryOfBase(context, brief, source, signal);
  const unknown = [];
  for (const request of earlySteps(brief.steps).map((step) => baseRequest(step, brief.change)))
    if (!(await memory.recall(request))) unknown.push(request);

  const runs = new Runs(context, brief, source, signal);
  try {
    for (const [at, request] of unknown.entries()) {
      audience.expect(unknown.slice(at).map((each) => memory.keysOf(each).byTree));
      context.niced = !audience.isWanted;
      // As a later attempt it is not remembered before it has been looked at.
      const run = await runs.make({ ...request, attempt: 1 });
      if (run.unable || (context.niced && !(await standsUnniced(run, request, brief, runs, context)))) return;
      signal.throwIfAborted();
      memory.remember(request, run);
    }
  } finally {
    await runs.close();
  }
}

/** A test that was starved can miss a deadline, and would look flaky beside the claim's run. So it must fail again. */
async function standsUnniced(
  run: Run,
  request: RunRequest,
  brief: Brief,
  runs: Runs,
  context: CleanContext,
): Promise<boolean> {
  if (run.failure === 'cut off') return false;
  const failures = newFailuresIn(run, brief);
  if (failures.length === 0 && !failsBeyondTests(run)) return true;
  const units = [...new Set(failures.map(({ unit }) => unit))];
  const only = units.length > 0 && !units.includes('') ? units.map((unit) => ({ unit })) : undefined;
  context.niced = false;
  const again = await runs.make({ ...request, attempt: 2, only });
  const still = new Set(newFailuresIn(again, brief).map(({ id }) => id));
  const failsAlike = !failsBeyondTests(run) || again.failure === run.failure;
  return !again.unable && failsAlike && failures.every(({ id }) => still.has(id));
}
