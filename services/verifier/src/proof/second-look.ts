import { isWithin } from '@countersign/repo/paths/is-within';
import { type TestReport, testsWith } from '@countersign/proof/report';
import type { Runs } from './judge-step';
import type { Lane } from './lane';
import type { ReadyStep } from './ready-step';
import type { StepRun } from './step-run';
import { newlyRewritten } from './subversion';
import { counterparts } from './test-identity';
import type { Trial } from './trial';

/** The one retry that a step gets for tests that passed on the base. */
export class Retry {
  /** Those that failed and then passed. */
  readonly flaky = new Set<string>();

  constructor(
    private readonly step: ReadyStep,
    private readonly base: StepRun | undefined,
  ) {}

  /** The run that counts. A failure in one of `edited` is expected, since the claim has another version of that file. */
  async of(attempt: StepRun, lane: Lane, edited?: ReadonlySet<string>): Promise<StepRun> {
    const { step, base } = this;
    const failing = [...counterparts(base?.report, attempt.report)].filter(([, test]) => test.status === 'failed');
    const regressed = failing
      .filter(([id]) => base?.report?.tests.get(id)?.status === 'passed')
      .map(([, test]) => test);
    const suspects = regressed.filter(({ unit }) => !edited?.has(unit));
    const isDoomed = (regressed.length < failing.length && !step.must_pass) || newlyRewritten(attempt, base).length > 0;
    if (suspects.length === 0 || isDoomed) return attempt;

    const retry = await lane.rerun(step);
    if (!suspects.every(({ id }) => retry.report?.tests.get(id)?.status === 'passed')) return attempt;
    for (const { id } of suspects) this.flaky.add(id);
    return retry;
  }
}

const failing = ({ report }: StepRun): string[] => [
  ...testsWith(report, 'failed').map(({ id }) => id),
  ...(report?.broken.keys() ?? []),
];

const loads = (report: TestReport | undefined, unit: string): boolean =>
  !report?.broken.has(unit) && [...(report?.tests.values() ?? [])].some((test) => isWithin(test.unit, unit));

/** What of ours, if anything, makes the step fail on the base and on the claim alike. */
export async function disturbance(step: ReadyStep, trial: Trial, runs: Runs): Promise<ReadyStep['without']> {
  if (step.without) return undefined;
  if (runs.base?.probeFailed && runs.guarded.probeFailed) return 'probes';
  return (await mindsCanary(step, trial, runs)) ? 'canary' : undefined;
}

/** A test of formatting would. */
async function mindsCanary(step: ReadyStep, trial: Trial, { base, guarded }: Runs): Promise<boolean> {
  if (!base?.report?.planted) return false;
  const onClaim = new Set(failing(guarded));
  const suspects = failing(base).filter((id) => onClaim.has(id));
  if (suspects.length === 0) return false;
  const plain = (await trial.onBase({ ...step, without: 'canary' })).report;
  return suspects.some((id) => plain?.tests.get(id)?.status === 'passed' || loads(plain, id));
}
