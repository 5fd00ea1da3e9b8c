import type { Comparison, Outing } from '../comparison';
import type { Hold, Remarks } from '../remarks';
import { failingIn } from '../report';
import { some } from '../wording';
import type { JudgedTest } from './judge-test';
import { cleanRun } from './retries';
import type { Row } from './rows';
import type { Settled } from './settle';
import { isAskedFor, isKnownFailure } from './standing';

export const isKnownToWaver = (comparison: Comparison, row: Row): boolean =>
  Boolean(comparison.brief.dispatch.repository?.flaky_tests?.includes(row.id)) && !isAskedFor(comparison, row);

/**
 * A failing test ends a command such as `npm test && npm run lint` early. So a run of the claim's code in which only
 * flaky tests failed gives way to one in which none does. Undefined when there is no such run to replace.
 */
export function withoutFlakes(comparison: Comparison, tests: JudgedTest[]): Comparison | undefined {
  const flaky = new Set(tests.filter((test) => test.flaky).flatMap(({ id, claimed }) => [id, claimed.result?.id]));
  const steadied = (outing: Outing): Outing => {
    const failing = [...failingIn(outing.run.report)];
    const isOnlyLuck = outing.run.failure !== undefined && failing.length > 0 && failing.every((id) => flaky.has(id));
    const run = isOnlyLuck ? cleanRun(comparison.runs, outing) : undefined;
    return run ? { ...outing, run } : outing;
  };
  if (flaky.size === 0) return undefined;
  const [guarded, claimed] = [steadied(comparison.guarded), steadied(comparison.claimed)];
  return guarded === comparison.guarded && claimed === comparison.claimed
    ? undefined
    : { ...comparison, guarded, claimed };
}

/** `wavering` are known to be flaky, and never passed on the claim. */
export function flakiness(comparison: Comparison, tests: JudgedTest[], wavering: JudgedTest[]): Remarks {
  const flaky = tests.filter((test) => test.flaky && !isKnownFailure(comparison, test));
  const hold = (alike: JudgedTest[], words: string): Hold[] => {
    const ids = alike.map(({ id }) => id);
    return ids.length > 0 ? [{ code: 'flaky', reason: `${words}: ${some(ids)}`, tests: ids }] : [];
  };
  const [known, fresh] = [true, false].map((is) => flaky.filter((test) => isKnownToWaver(comparison, test) === is));
  const on = (side: Settled['flaky']): JudgedTest[] => (fresh ?? []).filter((test) => test.flaky === side);
  return {
    holds: [
      ...hold(on('on the base'), "both passes and fails on the base's code, so it is no evidence"),
      ...hold(on('on the claim'), "both passes and fails on the claim's code, and was not seen to on the base's"),
      ...hold(wavering, 'is known to be flaky, and failed at every try on the claim'),
    ],
    notes: known?.length ? [`Known to be flaky, and passed on a further try: ${some(known.map(({ id }) => id))}.`] : [],
    flakyOnBase: tests.filter((test) => test.flaky === 'on the base').map(({ id }) => id),
  };
}
