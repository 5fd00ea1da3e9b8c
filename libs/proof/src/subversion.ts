import type { Role } from '@countersign/repo/paths/roles';
import type { Comparison } from './comparison';
import type { Remarks } from './remarks';
import { breakdownAround, type TestReport } from './report';
import { hasTests, type Run } from './runs';
import { some } from './wording';

/** What no run may change. */
const WATCHED: Role[] = ['test', 'harness', 'script', 'settings', 'protected', 'doubt'];

const unitsWith = (report: TestReport, status: string): string[] =>
  [...report.canaries]
    .filter(([unit, found]) => found === status && breakdownAround(report, unit) === undefined)
    .map(([unit]) => unit);

/** The units whose canary ended in `status`, but for those where it did so on the base as well. */
function newly(status: 'passed' | 'missing', report: TestReport, base: TestReport | undefined): string[] {
  const before = new Set(base ? unitsWith(base, status) : []);
  const worksOnBase = base !== undefined && unitsWith(base, 'failed').length > 0;
  return unitsWith(report, status).filter((unit) => !before.has(unit) && (worksOnBase || before.size === 0));
}

/** Signs that a run's results cannot be believed, whatever they are. What the base does too is not the claim's doing. */
export function subversion({ base: { run: base }, claimed, step, versions }: Comparison, run: Run): Remarks {
  // What a run that was cut off left undone is compared like any other failure.
  if (run.failure === 'cut off') return {};
  const { report } = run;
  const passed = newly('passed', report, base.report);
  if (passed.length > 0) {
    const actual = `It passed (${some(passed)}), so something in the claim disables assertions or alters the runner. Take that out.`;
    return { strike: { expected: 'a test that was planted to fail is reported as failing', actual } };
  }
  const before = base.failure === 'cut off' ? undefined : base.report;
  const isOld = (runner: string): boolean => Boolean(versions && before?.unfinished.includes(runner));
  const exits = report.exits.filter(
    ({ script, by }) =>
      versions?.roleOf(by) === 'code' &&
      versions.roleOf(script) !== 'code' &&
      !base.report.exits.some((old) => old.script === script),
  );
  const early = [
    ...report.unfinished.filter((runner) => !isOld(runner)),
    ...newly('missing', report, before),
    ...exits.filter(({ loading }) => loading).map(({ script, by }) => `${by} ends ${script}`),
  ];
  // The base's tests may crash on code that they were not written for, and are then compared like any that fail.
  const isCrash = run.failure !== undefined && run.report !== claimed.run.report && report.unfinished.length > 0;
  if (early.length > 0 && !isCrash) {
    const actual = `It stopped early (${some(early)}). Something exits or crashes the process while tests are loading or running.`;
    return { strike: { expected: 'the runner gets to the end of its tests', actual } };
  }
  if (!versions) return {};

  const { layout } = versions.change.base;
  const isLaidIn = (path: string): boolean => Object.hasOwn(step.files ?? {}, path);
  const rewritten = run.rewritten.filter(
    (path) =>
      !base.rewritten.includes(path) &&
      (isLaidIn(path) || (layout.files.has(path) && WATCHED.includes(versions.roleOf(path)))),
  );
  // Some tests write their output over a committed file, so rewritten data is no proof of foul play.
  const code = rewritten.filter(
    (path) => (layout.isCode(path) || path.endsWith('.snap')) && (isLaidIn(path) || versions.roleOf(path) !== 'doubt'),
  );
  if (code.length > 0) {
    const actual = `The claim's code rewrote ${some(code)}. Take that out.`;
    return { strike: { expected: 'tests, fixtures and scripts stay as the base has them while they run', actual } };
  }
  const reasons = [
    ...(rewritten.length > 0 ? [`the run wrote over ${some(rewritten)}, which the base's does not`] : []),
    ...exits.map(({ script, by }) => `${by} now ends ${script}, which may not have made all its checks`),
  ];
  return { holds: reasons.map((reason) => ({ code: 'tests_changed', reason })) };
}

/** Says so when no canary vouches for a run's results. */
export const canaryNotes = (run: Run): string[] =>
  !hasTests(run) || unitsWith(run.report, 'failed').length > 0
    ? []
    : ['The canary was left out: it could not be made to fail in this suite, so a subverted runner would go unseen.'];
