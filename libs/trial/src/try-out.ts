import type { StepResult } from '@countersign/contracts/run';
import type { NewTrial, TrialResult } from '@countersign/contracts/trial';
import { testsWith } from '@countersign/proof/report';
import { hasResults } from '@countersign/proof/runs';
import { counted, some } from '@countersign/proof/wording';
import {
  type Attempt,
  failuresIn,
  longestMs,
  type NamedStep,
  type Settings,
  showsAnything,
  stoppageOf,
} from './attempt';
import { failingNow, knownFailuresAfter } from './known-failures';
import { type MakeAttempt, mend } from './mend';
import { describeSkips, obstaclesTo } from './obstacles';
import type { Project } from './remedies';
import { detectedSettings, waysFrom } from './settings';

/** A suite is given this long until its length is known. */
const FIRST_TIMEOUT_SECONDS = 3600;
/** Suites grow and workers get busy, and a timeout that is too short strikes honest work. */
const [TIMEOUT_FACTOR, LEAST_TIMEOUT_MINUTES, MOST_TIMEOUT_MINUTES] = [5, 5, 360];

const QUOTED_LENGTH = 200;

const NONE_PASSES = 'No test passes here, so no failure is recorded as known, and a fix must mend one of these';
const NO_TESTS = 'The files name no test command that Countersign knows.';

/** Runs a repository's set-up and steps, mends what it can, and names the rest. */
export async function tryOut(trial: NewTrial, project: Project, run: MakeAttempt): Promise<TrialResult> {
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

  const linting = trial.detect?.includes('linters') ? await tryLinters(attempt.settings, project, make) : undefined;
  const linters = linting?.runs.filter(({ run }) => !run.failure && run.rewritten.length === 0) ?? [];
  const ms = Math.max(longestMs(attempt), longestMs({ ...attempt, runs: linters }));
  const minutes = Math.min(MOST_TIMEOUT_MINUTES, Math.ceil((TIMEOUT_FACTOR * ms) / 60_000));
  // A suite in which nothing passes, for no cause that the sandbox gives, may be the very work to be done.
  const isAllToDo = !showsAnything(attempt) && obstacles.length === 0;
  const known = isAllToDo ? (given.known_failures ?? []) : knownFailuresAfter(attempt);
  return {
    outcome: obstacles.length > 0 && !showsAnything(attempt) ? 'blocked' : 'ready',
    repository: {
      ...attempt.settings,
      setup: (linting ?? attempt).settings.setup,
      default_steps: [...attempt.settings.default_steps, ...linters.map(({ step }) => step)],
      timeout: given.timeout ?? 60 * Math.max(LEAST_TIMEOUT_MINUTES, minutes),
      known_failures: known.length > 0 || given.known_failures ? known : undefined,
    },
    steps: [...steps, ...linters.map(toResult)],
    notes: [
      ...added,
      ...remarksOn(attempt, isAllToDo),
      ...(linting?.runs.filter((each) => !linters.includes(each)).map(leftOut) ?? []),
    ],
    obstacles,
  };
}

/** Runs the project's linters after the commands that prepare for its tests. */
async function tryLinters(settings: Settings, { hints }: Project, make: MakeAttempt): Promise<Attempt | undefined> {
  const steps = settings.default_steps;
  const linters = Object.entries(hints.linters)
    .filter(([name, command]) => !steps.some((step) => step.name === name || step.command === command))
    .map(([name, command]): NamedStep => ({ type: 'command', name, command }));
  if (linters.length === 0) return undefined;
  const before = steps.slice(
    0,
    Math.max(
      0,
      steps.findIndex(({ type }) => type === 'test'),
    ),
  );
  const lint = async (setup: string | undefined, why?: string): Promise<Attempt> => {
    const attempt = await make({ ...settings, setup, default_steps: [...before, ...linters] }, why);
    return { ...attempt, runs: attempt.runs.filter(({ step }) => linters.includes(step)) };
  };
  const first = await lint(settings.setup);
  const installs = hints.checks.flatMap((checks) => waysFrom(checks, settings)[0]?.lintersSetup ?? []);
  if (installs.length === 0 || stoppageOf(first) === undefined) return first;
  const second = await lint([settings.setup ?? [], installs].flat().join(' && '), 'with the linters installed');
  const working = ({ runs }: Attempt): number => runs.filter(({ run }) => !run.failure).length;
  return working(second) > working(first) ? second : first;
}

type Ran = Attempt['runs'][number];

const leftOut = ({ step, run }: Ran): string =>
  `Left out \`${step.command}\`, which ${run.failure ? `fails here already (${run.summary.actual.split(/\n|\. /)[0]})` : `rewrites ${some(run.rewritten)}`}.`;

function remarksOn(attempt: Attempt, isAllToDo: boolean): string[] {
  const failing = failingNow(attempt);
  const said = failuresIn(attempt)[0]?.message.trim().split('\n')[0];
  const quoted = said ? ` The first says: ${said.slice(0, QUOTED_LENGTH)}` : '';
  const skipped = attempt.runs.flatMap(({ run }) => testsWith(run.report, 'skipped').map(({ id }) => id));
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
    ...(skipped.length > 0 ? [describeSkips(skipped)] : []),
    ...ofSteps,
  ];
}

function toResult({ step: { name }, run }: Ran): StepResult {
  if (run.unable) return { name, status: 'not_run' };
  const [passed = 0, skipped = 0] = (['passed', 'skipped'] as const).map((each) => testsWith(run.report, each).length);
  const broken = [...run.report.broken].map(([id, message]) => ({ id, message }));
  const failures = [...testsWith(run.report, 'failed').map(({ id, message }) => ({ id, message })), ...broken];
  return {
    name,
    status: run.failure ? 'failed' : 'passed',
    ...run.summary,
    duration_ms: Math.round(run.commandMs),
    ...(hasResults(run) && { tests: { passed, failed: failures.length, skipped, failures: failures.slice(0, 20) } }),
    ...(run.failure && { log: run.log }),
  };
}
