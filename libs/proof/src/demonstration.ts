import { expectationsOf } from '@countersign/contracts/step';
import { type Brief, type Change, needsCheckout } from './brief';
import { criteriaHolds } from './evidence/criteria';
import { evidenceOfFix } from './evidence/judge-evidence';
import type { JudgedStep } from './judge-step';
import { type Hold, idOfCommand } from './remarks';
import { newWitnesses, oldWitnesses, type Witness } from './witnesses';

const WITNESSES_NAMED = 5;

/** A change with the hard steps that have passed on it. */
export interface Passed {
  brief: Brief;
  change: Change;
  steps: JudgedStep[];
  /** The changed paths that are product code. */
  code: string[];
}

export interface Demonstration {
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

/** What shows a change, looked for among the assigner's checks before the maker's. */
export function demonstrationOf({ brief, change, steps, code }: Passed): Demonstration {
  const holds: Hold[] = [];
  function ofBase(judged: JudgedStep): Witness[] {
    const found = oldWitnesses(judged);
    if (found !== 'flaky') return found;
    holds.push({ code: 'flaky', reason: `Step ${judged.comparison.step.name} both passes and fails on the base.` });
    return [];
  }
  const writtenBy = (maker: boolean): JudgedStep[] =>
    steps.filter(({ comparison }) => comparison.step.by_maker === maker);

  for (const judged of writtenBy(false)) {
    const found = ofBase(judged);
    const not_shown = [
      "Whether tests run all of the change was not examined, since the assigner's own check shows it.",
    ];
    if (found.length > 0) return { isShown: true, witnesses: namesOf(found), holds, not_shown };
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

  const turned = [...writtenBy(true).flatMap(ofBase), ...steps.flatMap(newWitnesses)];
  if (turned.length === 0) return { isShown: false, witnesses: [], holds, not_shown: [] };
  const { witnesses, possible, not_shown, ...evidence } = evidenceOfFix(change, code, steps, turned);
  holds.push(...evidence.holds);
  if (witnesses.length === 0) return { isShown: false, witnesses: [], idle: namesOf(turned), holds, not_shown };

  holds.push(
    ...criteriaHolds(
      brief,
      possible.flatMap(({ test }) => test ?? []),
    ),
  );
  if (brief.dispatch.outward) {
    const reason = "Only a maker's own tests or steps go from red to green. The assigner's pass on the base too.";
    holds.push({ code: 'self_authored_steps', reason });
  }
  return { isShown: true, witnesses: namesOf(witnesses), holds, not_shown };
}
