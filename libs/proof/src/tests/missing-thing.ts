import type { Comparison } from '../comparison';
import { lacksIn } from '../lacks';
import { some } from '../wording';
import type { JudgedTest } from './judge-test';
import { isRed } from './rows';
import { isKnownFailure } from './standing';

/** What a failure's message says is missing, in the runtime's words. */
const missingIn = (message: string): string | undefined => lacksIn(message)[0]?.words;

/** New tests that fail for want of the same thing as a known failure does. */
export function sharedCause(comparison: Comparison, tests: JudgedTest[]): { ids: Set<string>; reason?: string } {
  const known = tests.filter((test) => isRed(test.base) && isKnownFailure(comparison, test));
  const causes = new Set(known.flatMap(({ base }) => missingIn(base.message) ?? []));
  const causeOf = ({ claimed }: JudgedTest): string => missingIn(claimed.message) ?? '';
  const alike = tests.filter((test) => test.fate === 'added failing' && causes.has(causeOf(test)));
  const ids = alike.map(({ id }) => id);
  const reason =
    alike[0] &&
    `${some(ids)} cannot be checked here, for the same cause as the repository's known failures: ${causeOf(alike[0])}.`;
  return { ids: new Set(ids), reason };
}
