import { expectationsOf } from '@countersign/contracts/step';
import { needsCheckout } from './brief';
import { runsCode } from './evidence/checks';
import { criteriaHolds, tiedTo, tiesTests } from './evidence/criteria';
import { type Findings, Inquiry, type Passed } from './evidence/inquiry';
import type { JudgedStep } from './judge-step';
import { type Hold, idOfCommand } from './remarks';
import { hasResults } from './runs';
import { newWitnesses, oldWitnesses, type Witness } from './witnesses';

const WITNESSES_NAMED = 5;

export interface Demonstration extends Partial<Findings> {
  isShown: boolean;
  /** The first few. */
  witnesses: string[];
  /** The first few tests that go from red to green, and are no witnesses. */
  idle?: string[];
  holds: Hold[];
  not_shown: string[];
}

function namesOf(witnesses: Witness[]): string[] {
  const names = witnesses.map(({ step, test }) =>
    test && !step.hidden ? (test.claimed.result ?? test).id : idOfCommand(step),
  );
  return [...new Set(names)].slice(0, WITNESSES_NAMED);
}

const runsTestsOrCode = ({ comparison: { step, claimed } }: JudgedStep): boolean =>
  step.type === 'test' || hasResults(claimed.run) || runsCode(claimed.run);

/** What shows a change, looked for among the assigner's checks before the maker's. */
export function demonstrationOf(passed: Passed): Demonstration {
  const { brief, steps } = passed;
  const holds: Hold[] = [];
  function ofBase(judged: JudgedStep): Witness[] {
    const found = oldWitnesses(judged);
    if (found !== 'flaky') return found;
    holds.push({ code: 'flaky', reason: `Step ${judged.comparison.step.name} both passes and fails on the base.` });
    return [];
  }
  const withHolds = (findings: Findings, ...more: Hold[]): Findings => ({
    ...findings,
    holds: [...holds, ...findings.holds, ...more],
  });
  const writtenBy = (maker: boolean): JudgedStep[] =>
    steps.filter(({ comparison }) => comparison.step.by_maker === maker);

  for (const judged of writtenBy(false)) {
    const found = ofBase(judged);
    if (found.length === 0) continue;
    const inquiry = new Inquiry(passed, 'claimed', 'change', found);
    inquiry.onlyReport();
    return { isShown: true, witnesses: namesOf(found), ...withHolds(inquiry.finish()) };
  }
  // A step outside the checkout passes or fails whatever the commit holds, unless it names the commit.
  const seeing = brief.steps
    .filter((step) => !step.soft && !step.by_maker && !needsCheckout(step))
    .find((step) => [step.command, ...expectationsOf(step)].some((text) => text.includes('{{commit}}')));
  if (seeing) {
    const not_shown = [
      `Nothing was seen to go from red to green. Step ${seeing.name} names the claimed commit, and passes.`,
    ];
    return { isShown: true, witnesses: [], holds, not_shown };
  }

  const turned = [...writtenBy(true).flatMap(ofBase), ...steps.filter(runsTestsOrCode).flatMap(newWitnesses)];
  // A linter or a type check is run on the base's code only if nothing else shows the change.
  if (turned.length === 0) turned.push(...steps.filter((step) => !runsTestsOrCode(step)).flatMap(newWitnesses));
  const inquiry = new Inquiry(passed, 'claimed', 'change', turned);
  if (turned.length === 0) {
    inquiry.onlyReport();
    return { isShown: false, witnesses: [], ...withHolds(inquiry.finish()) };
  }
  const { witnesses, possible } = inquiry.ofFix(tiesTests(brief));
  const criteria = (brief.dispatch.criteria?.claimed ?? []).map(({ number }) => ({
    number,
    witnesses: namesOf(tiedTo(brief, number, witnesses)),
  }));
  const findings = inquiry.finish(criteria);
  if (witnesses.length === 0) return { isShown: false, witnesses: [], idle: namesOf(turned), ...withHolds(findings) };

  const reason = "Only a maker's own tests or steps go from red to green. The assigner's pass on the base too.";
  const selfAuthored: Hold[] = brief.dispatch.outward ? [{ code: 'self_authored_steps', reason }] : [];
  return {
    isShown: true,
    witnesses: namesOf(witnesses),
    ...withHolds(findings, ...criteriaHolds(brief, possible), ...selfAuthored),
  };
}
