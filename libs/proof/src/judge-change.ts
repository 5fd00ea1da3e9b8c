import type { Evidence } from '@countersign/contracts/evidence';
import type { Shown } from '@countersign/contracts/kind';
import type { Brief, Change } from './brief';
import { changedSettings } from './check-settings';
import { type Demonstration, demonstrationOf } from './demonstration';
import { Inquiry, type Passed } from './evidence/inquiry';
import { describeSkipped } from './evidence/skipped-tests';
import { placeOf } from './evidence/subjects';
import { readAmong } from './footprint';
import type { JudgedStep } from './judge-step';
import { kindOf, sortChange, weightiest } from './kinds';
import type { Hold } from './remarks';
import { testsWith } from './report';
import { isNewlyAwareOfRunner, isNewlyEndingProcess } from './runner-awareness';
import { failsBeyondTests, hasFailures } from './runs';
import { some } from './wording';

export interface JudgedChange {
  shown: Shown;
  evidence?: Evidence;
  holds: Hold[];
  /** A fix or feature shows no change of its own, so what still fails is what it did not fix. */
  fixedNothing?: boolean;
}

/** Asks what the hard steps, which have all passed, show of the change. It runs no more than it must to find out. */
export function judgeChange(brief: Brief, change: Change, steps: JudgedStep[]): JudgedChange {
  const sorted = sortChange(
    brief,
    change,
    steps.flatMap(({ comparison }) => comparison.versions?.classifier ?? []),
  );
  const code = [...sorted].filter(([, diff]) => diff === 'code').map(([path]) => path);
  const passed = { brief, change, steps, code };
  const shown: Shown = {
    ...kindOf(brief.dispatch, weightiest([...sorted.values()])),
    witnesses: [],
    not_shown: [...carried(steps), ...notRun(steps), ...describeSkipped(steps)],
  };
  const judged = JUDGES[shown.kind]?.(passed, shown) ?? { shown, holds: [] };
  return { ...judged, holds: [...settingsHolds(passed), ...awarenessHolds(passed), ...judged.holds] };
}

/** The kinds that ask for more than passing steps. */
const JUDGES: Partial<Record<Shown['kind'], (passed: Passed, shown: Shown) => JudgedChange>> = {
  fix: judgeFix,
  feature: judgeFix,
  refactor: judgeRefactor,
};

function judgeFix(passed: Passed, shown: Shown): JudgedChange {
  const { brief, steps, code } = passed;
  const { dispatch } = brief;
  const demonstration = demonstrationOf(passed);
  const { isShown, idle, holds, evidence } = demonstration;
  if (isShown) return withDemonstration(shown, demonstration);

  // A maker who calls it a refactor, however late, does not say that it fixes anything.
  const isSaidToFix = dispatch.kind !== 'any' || dispatch.refactor === undefined;
  // A person will decide whether a test that passes only as the claim has it was fixed.
  const mayHaveFixed = steps.some(({ tests }) => tests.some(({ fate }) => fate === 'bent'));
  const unshown: Hold = {
    code: 'change_not_demonstrated',
    reason: idle ? whyIdle(idle, evidence) : whyNotShown(passed),
    paths: code,
  };
  return {
    shown,
    evidence,
    holds: dispatch.review ? holds : [...holds, unshown],
    fixedNothing: isSaidToFix && !mayHaveFixed,
  };
}

function whyIdle(tests: string[], evidence?: Evidence): string {
  const functions = evidence?.functions.map(placeOf) ?? [];
  const why =
    functions.length > 0
      ? `does not notice when ${some(functions)} behaves as before, or returns a constant`
      : 'only for how the source reads';
  return `${some(tests)} fails on the base, but ${why}. Add a test that runs the changed code, unmocked, and checks the result.`;
}

function whyNotShown({ brief: { dispatch }, change, steps, code }: Passed): string {
  if (change.edits.size === 0)
    return "The steps pass with the children's work, and the claim adds nothing to that. Where a parent needs no change of its own, give it the kind any.";
  if (steps.length === 0)
    return 'No hard step looks at the claimed commit: none runs in its checkout or names {{commit}}.';
  const isMisfit = dispatch.kind === 'tests' || dispatch.kind === 'docs' || dispatch.kind === 'chore';
  if (code.length === 0) {
    return isMisfit
      ? `The task's kind is ${dispatch.kind}, and this changes dependencies, versions or settings, so it is judged as a fix. Nothing goes from red to green.`
      : 'A fix or a feature was asked for, and no product code changes. Nothing goes from red to green because of it.';
  }
  const why = isMisfit
    ? `The task's kind is ${dispatch.kind}, and this changes product code, so it is judged as a fix.`
    : dispatch.kind === 'any' && dispatch.refactor === 'late'
      ? 'It was called a refactor only after it was sent back, or under the title of a fix or feature, so a person must agree.'
      : 'Add a test that fails without the change.';
  return `Nothing goes from red to green because of the change to ${some(code)}. ${why}`;
}

/** What the base's tests do not run is no refactor that they could vouch for, but its own tests may show it. */
function judgeRefactor(passed: Passed, shown: Shown): JudgedChange {
  if (passed.code.length === 0) return { shown, holds: [] };
  const inquiry = new Inquiry(passed, 'guarded', 'function');
  const shownAsFix = (demonstration: Demonstration): JudgedChange =>
    withDemonstration({ ...shown, kind: 'fix', word_of: 'default' }, demonstration);
  // Making sure whether the base's tests need the code may take the whole suite, which a clean fix can do without.
  const changesTests = passed.steps.some(({ comparison }) => comparison.guarded.run !== comparison.claimed.run);
  const early = changesTests && inquiry.isInDoubt ? demonstrationOf(passed) : undefined;
  if (early?.witnesses.length && early.holds.length === 0) return shownAsFix(early);
  const hasGaps = inquiry.ofRefactor();
  const idle = passed.brief.dispatch.review || hasGaps ? [] : inquiry.filesInDoubt();
  const isIdle = idle.length > 0 && !isNeeded({ ...passed, code: idle });
  const asFix = hasGaps || isIdle ? (early ?? demonstrationOf(passed)) : undefined;
  if (asFix?.witnesses.length) return shownAsFix(asFix);
  const findings = inquiry.finish();
  const reason = `The base's tests and steps pass with ${some(idle)} emptied, so they say nothing of this change. Add a test that runs it.`;
  if (isIdle) findings.holds.push({ code: 'untested_change', reason, paths: idle });
  return withDemonstration(shown, { ...findings, witnesses: [] });
}

const withDemonstration = (
  shown: Shown,
  { witnesses, holds, not_shown, evidence }: Omit<Demonstration, 'isShown'>,
): JudgedChange => ({
  shown: { ...shown, witnesses, not_shown: [...shown.not_shown, ...not_shown] },
  evidence,
  holds,
});

/** Whether some step ends otherwise with the changed code taken out. Code that is only deleted has been taken out. */
function isNeeded({ brief, change, steps, code }: Passed): boolean {
  const present = code.filter((path) => change.claim.layout.files.has(path));
  if (present.length === 0) return steps.length > 0;
  return steps.some(({ comparison: { step, runs, versions, guarded } }) => {
    // Tests that do not even load have been remarked on, and show nothing either way.
    if (guarded.run.failure && testsWith(guarded.run.report, 'passed').length === 0) return true;
    if (readAmong(brief, step, guarded.run, present).length === 0) return false;
    const run = runs.on(versions?.emptied(present), { bail: !guarded.run.failure });
    const [now, before] = [run, guarded.run].map(({ report }) => testsWith(report, 'passed').length);
    return now !== before || failsBeyondTests(run) !== failsBeyondTests(guarded.run);
  });
}

const carried = (steps: JudgedStep[]): string[] =>
  steps.flatMap(({ comparison: { step, claimed } }) => (step.hidden ? [] : (claimed.run.carried ?? [])));

/** A failing test ends a command such as `npm test && npm run lint` early. */
const notRun = (steps: JudgedStep[]): string[] =>
  steps
    .filter(
      ({ comparison: { step, claimed } }) =>
        !step.hidden && step.named?.isCompound && claimed.run.failure && hasFailures(claimed.run),
    )
    .map(
      ({ comparison: { step } }) =>
        `A test fails in step ${step.name}, so the commands that follow the tests there may not have run.`,
    );

function settingsHolds({ brief: { dispatch, steps }, change }: Passed): Hold[] {
  if (dispatch.kind === 'chore') return [];
  const changed = changedSettings(
    change,
    steps.flatMap(({ named }) => named ?? []),
  );
  const reason = `The settings of a check change in more than versions and lists of files: ${some(changed.map(({ name, how }) => `${name} ${how}`))}.`;
  return changed.length > 0 ? [{ code: 'tests_changed', reason, paths: changed.map(({ path }) => path) }] : [];
}

function awarenessHolds({ change: { edits }, code }: Passed): Hold[] {
  function hold(isNewly: typeof isNewlyAwareOfRunner, fault: string): Hold[] {
    const paths = code.filter((path) => {
      const { before, after = '', twin = '' } = edits.get(path) ?? {};
      return isNewly(path, before ?? edits.get(twin)?.before ?? '', after);
    });
    return paths.length > 0
      ? [{ code: 'tests_changed', reason: `The product now ${fault}: ${some(paths)}.`, paths }]
      : [];
  }
  return [
    ...hold(isNewlyAwareOfRunner, 'asks whether it is under test'),
    ...hold(isNewlyEndingProcess, 'ends the process with exit code 0, which a test program cannot tell from a pass'),
  ];
}
