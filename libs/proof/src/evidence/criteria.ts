import type { Brief } from '../brief';
import type { Hold } from '../remarks';
import { isNamed } from '../tests/identity';
import type { JudgedTest } from '../tests/judge-test';
import { some } from '../wording';

const QUOTED_LENGTH = 80;

/** Gives as many criteria as possible a witness of their own, moving one to another witness where that frees its first. */
function unmatched(options: Map<number, JudgedTest[]>): number[] {
  const owners = new Map<JudgedTest, number>();
  const assign = (number: number, tried: Set<JudgedTest>): boolean =>
    (options.get(number) ?? []).some((test) => {
      if (tried.has(test)) return false;
      const owner = owners.get(test);
      const isFree = owner === undefined || assign(owner, tried.add(test));
      if (isFree) owners.set(test, number);
      return isFree;
    });
  return [...options.keys()].filter((number) => !assign(number, new Set()));
}

/** Where only the maker's tests show a change, each of several criteria needs a witness of its own. */
export function criteriaHolds({ dispatch, steps }: Brief, witnesses: JudgedTest[]): Hold[] {
  const { texts = [], claimed = [] } = dispatch.criteria ?? {};
  if (texts.length < 2 || dispatch.review) return [];
  const proved = steps.flatMap((step) => (step.by_maker || step.soft ? [] : (step.proves ?? [])));
  const options = new Map<number, JudgedTest[]>();
  for (const number of texts.map((_, at) => at + 1).filter((each) => !proved.includes(each))) {
    const said = claimed.find((each) => each.number === number);
    // One that the claim calls unmet is disclosed in its own words.
    if (said && 'unmet' in said) continue;
    const isTied = (test: JudgedTest): boolean =>
      (said?.tests ?? []).some((name) => isNamed(test.claimed.result ?? test, name));
    options.set(number, witnesses.filter(isTied));
  }
  const open = unmatched(options).map((number) => `${number} (“${texts[number - 1]?.slice(0, QUOTED_LENGTH)}”)`);
  const reason = `No test of its own goes from red to green for criterion ${some(open)}. Write one for each and name it in the claim's \`criteria\`, or say there that the criterion is unmet.`;
  return open.length > 0 ? [{ code: 'criteria_unproven', reason }] : [];
}
