import type { StepResult } from '@countersign/contracts/run';
import type { NewTrial, TrialResult } from '@countersign/contracts/trial';
import { testsWith } from '@countersign/proof/report';
import { hasResults } from '@countersign/proof/runs';
import { countTests } from '@countersign/proof/step-result';
import { counted, some } from '@countersign/proof/wording';
import { NO_TESTS } from '@countersign/repo/detect/detect-checks';
import { type Attempt, failuresIn, longestMs, type Ran, showsAnything, stoppageOf } from './attempt';
import { type Failing, failingNow, knownFailuresAfter } from './known-failures';
import { withLinters } from './linters';
import { type MakeAttempt, mend } from './mend';
import { obstaclesTo } from './obstacles';
import { registrable } from './registrable';
import type { Project } from './remedies';
import { detectedSettings } from './settings';

/** A suite is given this long until its length is known. */
const FIRST_TIMEOUT_SECONDS = 3600;
/** Suites grow and workers get busy, and a timeout that is too short strikes honest work. */
const [TIMEOUT_FACTOR, LEAST_TIMEOUT_MINUTES, MOST_TIMEOUT_MINUTES] = [5, 5, 360];

const QUOTED_LENGTH = 200;

const NONE_PASSES = 'No test passes here, so no failure is recorded as known, and a fix must mend one of these';

/** Runs a repository's set-up and steps, mends what it can, and names the rest. */
export async function tryOut(trial: NewTrial, asRead: Project, run: MakeAttempt): Promise<TrialResult> {
  const project = { ...asRead, hints: registrable(asRead.hints) };
  const given = detectedSettings(trial, project.hints);
  const make: MakeAttempt = (settings, why, seconds = given.timeout ?? FIRST_TIMEOUT_SECONDS) =>
    run(settings, why, seconds);
  if (given.default_steps.length === 0 && trial.detect?.includes('default_steps')) {
    const obstacles = [{ cause: 'no_tests' as const, detail: NO_TESTS, options: ['--test', 'COMMAND'] }];
    return { outcome: 'blocked', repository: given, steps: [], notes: [], obstacles };
  }

  const mended = await mend(given, project, make);
  const { attempt, kept } = mended;
  const obstacles = obstaclesTo(mended, project, trial.ignored ?? []);
  const added = kept.map(({ adds }) => `Added ${adds}.`);
  const steps = attempt.runs.map(toResult);
  const isCutOff = attempt.runs.some(({ run }) => run.failure === 'cut off');
  if (stoppageOf(attempt) !== undefined || isCutOff)
    return { outcome: 'blocked', repository: attempt.settings, steps, notes: added, obstacles };

  const linted = await withLinters(
    attempt.settings,
    trial.detect?.includes('linters') ? project.hints : { ...project.hints, linters: {} },
    make,
  );
  const ms = Math.max(longestMs(attempt), longestMs({ ...attempt, runs: linted.kept }));
  const minutes = Math.min(MOST_TIMEOUT_MINUTES, Math.ceil((TIMEOUT_FACTOR * ms) / 60_000));
  // A suite in which nothing passes, for no cause that the sandbox gives, may be the very work to be done.
  const isAllToDo = !showsAnything(attempt) && obstacles.length === 0;
  const failing = failingNow(attempt, trial.uncommitted ?? []);
  const known = isAllToDo ? (given.known_failures ?? []) : knownFailuresAfter(attempt, failing.committed);
  return {
    outcome: obstacles.length > 0 && !showsAnything(attempt) ? 'blocked' : 'ready',
    repository: {
      ...linted.settings,
      timeout: given.timeout ?? 60 * Math.max(LEAST_TIMEOUT_MINUTES, minutes),
      known_failures: known.length > 0 || given.known_failures ? known : undefined,
    },
    steps: [...steps, ...linted.kept.map(toResult)],
    notes: [...added, ...remarksOn(attempt, isAllToDo, failing), ...linted.notes],
    obstacles,
  };
}

function remarksOn(attempt: Attempt, isAllToDo: boolean, { committed: failing, inHand }: Failing): string[] {
  const said = failuresIn(attempt)
    .find(({ id }) => !inHand.includes(id ?? ''))
    ?.message.trim()
    .split('\n')[0];
  const quoted = said ? ` The first says: ${said.slice(0, QUOTED_LENGTH)}` : '';
  const skipped = attempt.runs.flatMap(({ run }) => testsWith(run.report, 'skipped'));
  const places = [...new Set(skipped.map(({ id, unit }) => (skipped.length > 2 && unit) || id))];
  const ofSteps = attempt.runs.flatMap(({ step, run }) => {
    if (step.type === 'command' && run.failure)
      return `\`${step.command}\` fails already (${run.summary.actual}), which holds each claim until it is mended.`;
    if (step.type === 'test' && !run.failure && !hasResults(run))
      return `\`${step.command}\` gives no per-test results, which holds each claim. Have it write a JUnit or TAP report.`;
    return [];
  });
  return [
    ...(failing.length > 0
      ? [
          `${isAllToDo ? NONE_PASSES : `Recorded ${counted(failing.length, 'known failure')}`}: ${some(failing)}.${quoted}`,
        ]
      : []),
    ...(skipped.length > 0
      ? [`Skipped here, and so no proof of anything: ${counted(skipped.length, 'test')} (${some(places)}).`]
      : []),
    ...(inHand.length > 0
      ? [`Failing in files that are not committed, and so left for the work to mend: ${some(inHand)}.`]
      : []),
    ...ofSteps,
  ];
}

function toResult({ step: { name }, run }: Ran): StepResult {
  if (run.unable) return { name, status: 'not_run' };
  const broken = [...run.report.broken].map(([id, message]) => ({ id, message }));
  const failures = [...testsWith(run.report, 'failed').map(({ id, message }) => ({ id, message })), ...broken];
  return {
    name,
    status: run.failure ? 'failed' : 'passed',
    ...run.summary,
    duration_ms: Math.round(run.commandMs),
    ...(hasResults(run) && { tests: countTests(run, failures) }),
    ...(run.failure && { log: run.log }),
  };
}
