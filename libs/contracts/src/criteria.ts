import type { ClaimedCriteria } from './kind';

/** Whether two claims say the same of the criteria, in whatever order. */
export function saySame(a: ClaimedCriteria = [], b: ClaimedCriteria = []): boolean {
  const statements = (criteria: ClaimedCriteria): Set<string> =>
    new Set(
      criteria.flatMap((each) =>
        'tests' in each ? each.tests.map((test) => `${each.number}=${test}`) : `${each.number}`,
      ),
    );
  const [first, second] = [statements(a), statements(b)];
  return first.size === second.size && [...first].every((statement) => second.has(statement));
}

/** The maker's own words, so keep them on one line and make them inert before they reach a terminal. */
export const describeClaimed = (claimed: ClaimedCriteria[number]): string =>
  `criterion ${claimed.number} is ${'tests' in claimed ? `shown by: ${claimed.tests.join('; ')}` : `unmet: ${claimed.unmet}`}`;
