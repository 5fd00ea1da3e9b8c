import { expectationsOf } from '@countersign/contracts/step';
import { type Brief, needsCheckout } from './brief';
import type { JudgedStep } from './judge-step';
import { type Hold, idOfCommand } from './remarks';
import { newWitnesses, oldWitnesses } from './witnesses';

const WITNESSES_NAMED = 5;

export interface Demonstration {
  isShown: boolean;
  /** The first few. */
  witnesses: string[];
  holds: Hold[];
  not_shown: string[];
}

/** What shows a change, looked for among the assigner's checks before the maker's. */
export function demonstrationOf({ dispatch, steps: all }: Brief, steps: JudgedStep[]): Demonstration {
  // A step outside the checkout passes or fails whatever the commit holds, unless it names the commit.
  const seeing = all
    .filter((step) => !step.soft && !step.by_maker && !needsCheckout(step))
    .filter((step) => [step.command, ...expectationsOf(step)].some((text) => text.includes('{{commit}}')));

  const writtenBy = (maker: boolean): JudgedStep[] =>
    steps.filter(({ comparison }) => comparison.step.by_maker === maker);
  const ofAssigner = writtenBy(false).map((judged) => ({ judged, find: oldWitnesses, byMaker: false }));
  const ofMaker = [
    ...writtenBy(true).map((judged) => ({ judged, find: oldWitnesses, byMaker: true })),
    ...steps.map((judged) => ({ judged, find: newWitnesses, byMaker: true })),
  ];
  const holds: Hold[] = [];
  for (const { judged, find, byMaker } of seeing.length > 0 ? ofAssigner : [...ofAssigner, ...ofMaker]) {
    const { step } = judged.comparison;
    const found = find(judged);
    if (found === 'flaky')
      holds.push({ code: 'flaky', reason: `Step ${step.name} both passes and fails on the base.` });
    if (found === 'flaky' || found.length === 0) continue;
    if (byMaker && dispatch.outward) {
      const reason = "Only a maker's own tests or steps go from red to green. The assigner's pass on the base too.";
      holds.push({ code: 'self_authored_steps', reason });
    }
    const names = found.map(({ test }) =>
      test && !step.hidden ? (test.claimed.result ?? test).id : idOfCommand(step),
    );
    return { isShown: true, witnesses: [...new Set(names)].slice(0, WITNESSES_NAMED), holds, not_shown: [] };
  }
  const not_shown = seeing
    .slice(0, 1)
    .map(({ name }) => `Nothing was seen to go from red to green. Step ${name} names the claimed commit, and passes.`);
  return { isShown: seeing.length > 0, witnesses: [], holds, not_shown };
}
