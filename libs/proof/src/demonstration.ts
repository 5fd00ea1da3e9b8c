import { expectationsOf } from '@countersign/contracts/step';
import { type Brief, needsCheckout } from './brief';
import type { JudgedStep } from './judge-step';
import { type Hold, idOfCommand } from './remarks';
import { newWitnesses, oldWitnesses } from './witnesses';

const WITNESSES_NAMED = 5;

/** The first witnesses to a change, looked for among the assigner's checks before the maker's. */
export function demonstrationOf(
  { dispatch, steps: all }: Brief,
  steps: JudgedStep[],
): { witnesses: string[]; holds: Hold[] } {
  // A step outside the checkout passes or fails whatever the commit holds, unless it names the commit.
  const seeing = all
    .filter((step) => !step.soft && !step.by_maker && !needsCheckout(step))
    .filter((step) => [step.command, ...expectationsOf(step)].some((text) => text.includes('{{commit}}')));
  if (seeing.length > 0) return { witnesses: seeing.slice(0, WITNESSES_NAMED).map(idOfCommand), holds: [] };

  const writtenBy = (maker: boolean): JudgedStep[] =>
    steps.filter(({ comparison }) => comparison.step.by_maker === maker);
  const searches = [
    ...writtenBy(false).map((judged) => ({ judged, find: oldWitnesses, byMaker: false })),
    ...writtenBy(true).map((judged) => ({ judged, find: oldWitnesses, byMaker: true })),
    ...steps.map((judged) => ({ judged, find: newWitnesses, byMaker: true })),
  ];
  const holds: Hold[] = [];
  for (const { judged, find, byMaker } of searches) {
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
    return { witnesses: [...new Set(names)].slice(0, WITNESSES_NAMED), holds };
  }
  return { witnesses: [], holds };
}
