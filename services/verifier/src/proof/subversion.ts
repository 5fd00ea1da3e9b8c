import { isWithin } from '@countersign/repo/paths/is-within';
import type { TestReport } from '@countersign/proof/report';
import { isInertData } from './ownership/owned-paths';
import type { Shortfall, StepRun } from './step-run';
import { some } from './wording';

const unitsWith = (report: TestReport | undefined, status: string): string[] =>
  [...(report?.canaries ?? [])]
    .filter(([unit, found]) => found === status && ![...(report?.broken.keys() ?? [])].some((b) => isWithin(unit, b)))
    .map(([unit]) => unit);

/** The units whose canary ended in `status`, but for those where it did so on the base as well. */
function newly(status: 'passed' | 'missing', report: TestReport | undefined, base: TestReport | undefined): string[] {
  const before = unitsWith(base, status);
  const worksOnBase = unitsWith(base, 'failed').length > 0;
  return unitsWith(report, status).filter((unit) => !before.includes(unit) && (worksOnBase || before.length === 0));
}

export const newlyRewritten = (run: StepRun, base: StepRun | undefined): string[] =>
  run.rewritten.filter((path) => !base?.rewritten.includes(path));

/** Signs that a run's results cannot be believed, whatever they are. What the base does too is not the claim's doing. */
export function subversion(run: StepRun, base: StepRun | undefined): Shortfall | undefined {
  const report = run.observed;
  const passed = newly('passed', report, base?.observed);
  if (passed.length > 0) {
    return {
      expected: 'a test that was planted to fail is reported as failing',
      actual: `It passed (${some(passed)}), so something in the claim disables assertions or alters the runner. Take that out.`,
    };
  }
  const missing = [
    ...(report?.unfinished ?? []),
    ...newly('missing', report, base?.cutOff ? undefined : base?.observed),
  ];
  if (missing.length > 0) {
    return {
      expected: 'the runner gets to the end of its tests',
      actual: `It stopped early (${some(missing)}). Something exits or crashes the process while tests are loading or running.`,
    };
  }
  const changed = newlyRewritten(run, base).filter((path) => !isInertData(path));
  if (changed.length === 0) return undefined;
  return {
    expected: 'tests, fixtures and scripts stay as the base has them while they run',
    actual: `The claim's code rewrote ${some(changed)}. Take that out.`,
  };
}

/** Why no canary vouches for this report, if none does. */
export const canaryNote = (report: TestReport): string | undefined =>
  unitsWith(report, 'failed').length > 0
    ? undefined
    : 'The canary was left out: it could not be made to fail in this suite, so a subverted runner would go unseen.';
