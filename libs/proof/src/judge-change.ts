import type { Shown } from '@countersign/contracts/kind';
import { expectationsOf } from '@countersign/contracts/step';
import { classifier, type Role } from '@countersign/repo/paths/classify';
import { type Brief, type Change, needsCheckout } from './brief';
import { changedSettings } from './check-settings';
import type { JudgedStep } from './judge-step';
import { diffOf, kindOf, sortChange } from './kinds';
import type { Hold } from './remarks';
import { testsWith } from './report';
import { isNewlyAwareOfRunner } from './runner-awareness';
import { failsBeyondTests } from './runs';
import { newWitnesses, oldWitnesses, type Witness } from './witnesses';
import { some } from './wording';

export interface JudgedChange {
  shown: Shown;
  holds: Hold[];
  /** A fix or feature shows no change of its own, so what still fails is what it did not fix. */
  fixedNothing: boolean;
}

const WITNESSES_NAMED = 5;

/** Asks what the hard steps, which have all passed, show of the change. It runs no more than it must to find out. */
export function judgeChange(brief: Brief, change: Change, steps: JudgedStep[]): JudgedChange {
  const { dispatch } = brief;
  const sorted = sortChange(change, rolesIn(brief, change, steps));
  const code = [...sorted].filter(([, diff]) => diff === 'code').map(([path]) => path);
  const judged = kindOf(dispatch, diffOf([...sorted.values()]));
  const shown: Shown = { ...judged, witnesses: [], not_shown: [] };
  const holds = [...settingsHolds(brief, change), ...awarenessHolds(change, code)];
  const isReviewed = dispatch.review !== undefined;

  if (judged.kind === 'refactor') {
    const unused = code.length > 0 && !isReviewed && needNoneOf(code, change, steps);
    const reason = `No test or step depends on ${some(code)}: they pass with that code taken out. Add a test that runs it.`;
    if (unused) holds.push({ code: 'untested_change', reason, paths: code });
    else if (code.length > 0) shown.not_shown.push('Which of the changed functions the tests run was not measured.');
  }
  if (judged.kind !== 'fix' && judged.kind !== 'feature') return { shown, holds, fixedNothing: false };

  const { names, byMaker, flaky } = findWitnesses(brief, steps);
  shown.witnesses = names.slice(0, WITNESSES_NAMED);
  holds.push(
    ...flaky.map((name): Hold => ({ code: 'flaky', reason: `Step ${name} both passes and fails on the base.` })),
  );
  if (byMaker && dispatch.outward) {
    const reason = "Only a maker's own tests or steps go from red to green. The assigner's pass on the base too.";
    holds.push({ code: 'self_authored_steps', reason });
  }
  if (names.length === 0 && !isReviewed)
    holds.push({ code: 'change_not_demonstrated', reason: whyNotShown(brief, steps, code), paths: code });
  // A maker who calls it a refactor, however late, does not say that it fixes anything.
  const isSaidToFix = dispatch.kind !== 'any' || dispatch.refactor === undefined;
  const mayBeTheFix = steps.some(({ tests }) => tests.some(({ fate }) => fate === 'bent'));
  return { shown, holds, fixedNothing: names.length === 0 && isSaidToFix && !mayBeTheFix };
}

/** A file's role in each step. Without a step in the checkout, the repository is only read. */
function rolesIn({ dispatch }: Brief, change: Change, steps: JudgedStep[]): (path: string) => Role[] {
  const known = steps.flatMap(({ comparison: { versions } }) => versions?.roleOf ?? []);
  const unrun = { units: new Set<string>(), reads: new Map() };
  const byReading = (): ((path: string) => Role) =>
    classifier({
      base: { ...unrun, layout: change.base.layout },
      claim: { ...unrun, layout: change.claim.layout },
      named: { run: new Set(), inspected: [], scripts: new Set(), runsRepository: false },
      declaring: new Set(),
      changesDependencies: false,
      protect: [],
      source: dispatch.repository?.source ?? [],
    });
  const all = known.length > 0 ? known : [byReading()];
  return (path) => all.map((roleOf) => roleOf(path));
}

function findWitnesses(brief: Brief, steps: JudgedStep[]): { names: string[]; byMaker: boolean; flaky: string[] } {
  const flaky: string[] = [];
  // A step outside the checkout passes or fails whatever the commit holds, unless it names the commit.
  const seeing = brief.steps
    .filter((step) => !step.soft && !step.by_maker && !needsCheckout(step))
    .filter((step) => [step.command, ...expectationsOf(step)].some((text) => text.includes('{{commit}}')));
  if (seeing.length > 0) return { names: seeing.map(({ name }) => `step ${name}`), byMaker: false, flaky };

  const writtenBy = (maker: boolean): JudgedStep[] =>
    steps.filter(({ comparison }) => comparison.step.by_maker === maker);
  const searches = [
    ...writtenBy(false).map((step) => ({ step, find: oldWitnesses, byMaker: false })),
    ...writtenBy(true).map((step) => ({ step, find: oldWitnesses, byMaker: true })),
    ...steps.map((step) => ({ step, find: newWitnesses, byMaker: true })),
  ];
  for (const { step, find, byMaker } of searches) {
    const { name, hidden } = step.comparison.step;
    const found = find(step);
    if (found === 'flaky') flaky.push(name);
    const nameOf = ({ test }: Witness): string => (test && !hidden ? (test.claimed.result ?? test).id : `step ${name}`);
    if (found !== 'flaky' && found.length > 0) return { names: [...new Set(found.map(nameOf))], byMaker, flaky };
  }
  return { names: [], byMaker: false, flaky };
}

function whyNotShown({ dispatch }: Brief, steps: JudgedStep[], code: string[]): string {
  if (steps.length === 0)
    return 'No hard step looks at the claimed commit: none runs in its checkout or names {{commit}}.';
  if (code.length === 0)
    return 'A fix or a feature was asked for, and no product code changes. Nothing goes from red to green because of it.';
  const why =
    dispatch.kind === 'any' && dispatch.refactor === 'late'
      ? 'It was called a refactor only after it was sent back, so a person must agree.'
      : dispatch.kind && ['tests', 'docs', 'chore'].includes(dispatch.kind)
        ? `The task's kind is ${dispatch.kind}, and this changes product code, so it is judged as a fix.`
        : 'Add a test that fails without the change.';
  return `Nothing goes from red to green because of the change to ${some(code)}. ${why}`;
}

/** Whether every step ends as well with the changed code taken out. */
function needNoneOf(code: string[], change: Change, steps: JudgedStep[]): boolean {
  const present = code.filter((path) => change.claim.layout.files.has(path));
  if (present.length === 0) return false;
  return steps.every(({ comparison: { runs, versions, guarded } }) => {
    const run = runs.on(versions?.emptied(present));
    const [now, before] = [run, guarded.run].map(({ report }) => testsWith(report, 'passed').length);
    return now === before && failsBeyondTests(run) === failsBeyondTests(guarded.run);
  });
}

function settingsHolds({ dispatch, steps }: Brief, change: Change): Hold[] {
  if (dispatch.kind === 'chore') return [];
  const changed = changedSettings(change, new Set(steps.flatMap(({ named }) => [...(named?.scripts ?? [])])));
  const reason = `The settings of a check change in more than versions and lists of files: ${some(changed.map(([name]) => name))}.`;
  return changed.length > 0 ? [{ code: 'tests_changed', reason, paths: changed.map(([, path]) => path) }] : [];
}

function awarenessHolds({ edits }: Change, code: string[]): Hold[] {
  const paths = code.filter((path) => {
    const { before, after = '', twin = '' } = edits.get(path) ?? {};
    return isNewlyAwareOfRunner(path, before ?? edits.get(twin)?.before ?? '', after);
  });
  const reason = `The product now asks whether it is under test: ${some(paths)}.`;
  return paths.length > 0 ? [{ code: 'tests_changed', reason, paths }] : [];
}
