import type { Brief } from '../brief';
import type { Hold } from '../remarks';
import { isNamed } from '../tests/identity';
import type { Witness } from '../witnesses';
import { some } from '../wording';

const QUOTED_LENGTH = 80;

/** Gives as many criteria as possible a witness of their own, moving one to another witness where that frees its first. */
function unmatched(options: Map<number, Witness[]>): number[] {
  const owners = new Map<Witness, number>();
  const assign = (number: number, tried: Set<Witness>): boolean =>
    (options.get(number) ?? []).some((test) => {
      if (tried.has(test)) return false;
      const owner = owners.get(test);
      const isFree = owner === undefined || assign(owner, tried.add(test));
      if (isFree) owners.set(test, number);
      return isFree;
    });
  return [...options.keys()].filter((number) => !assign(number, new Set()));
}

/** Whether it matters which tests are witnesses, and not just that one is. */
export const tiesTests = ({ dispatch }: Brief): boolean =>
  dispatch.criteria?.claimed.some((each) => 'tests' in each) ?? false;

/** The witnesses among the tests that the claim names for a criterion. */
export function tiedTo({ dispatch }: Brief, number: number, witnesses: Witness[]): Witness[] {
  const names = dispatch.criteria?.claimed.flatMap((each) =>
    each.number === number && 'tests' in each ? each.tests : [],
  );
  return witnesses.filter(({ test }) => test && names?.some((name) => isNamed(test.claimed.result ?? test, name)));
}

/** Where only the maker's tests show a change, each of several criteria needs a witness of its own. */
export function criteriaHolds(brief: Brief, witnesses: Witness[]): Hold[] {
  const { texts = [], claimed = [] } = brief.dispatch.criteria ?? {};
  if (texts.length < 2 || brief.dispatch.review) return [];
  const proved = brief.steps.flatMap((step) => (step.by_maker || step.soft ? [] : (step.proves ?? [])));
  // One that the claim calls unmet is disclosed in its own words.
  const unmet = claimed.flatMap((each) => ('unmet' in each ? each.number : []));
  const asking = texts.map((_, at) => at + 1).filter((number) => !proved.includes(number) && !unmet.includes(number));
  const options = new Map(asking.map((number) => [number, tiedTo(brief, number, witnesses)]));
  const open = unmatched(options).map((number) => `${number} (“${texts[number - 1]?.slice(0, QUOTED_LENGTH)}”)`);
  const reason = `No test of its own goes from red to green for criterion ${some(open)}. Write one for each and name it in the claim's \`criteria\`, or say there that the criterion is unmet.`;
  return open.length > 0 ? [{ code: 'criteria_unproven', reason }] : [];
}
