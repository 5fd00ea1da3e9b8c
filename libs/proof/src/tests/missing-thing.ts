import type { Comparison } from '../comparison';
import { some } from '../wording';
import type { JudgedTest } from './judge-test';
import { isRed } from './rows';
import { isKnownFailure } from './standing';

/** How runtimes say that a service, a file, a tool or a setting is not there, up to the end of its name. */
const MISSING =
  /\b(?:ECONNREFUSED|ENOTFOUND|EAI_AGAIN) \S+|\bspawn\w* \S+ ENOENT|\bdial \w+ \S+: connect: connection refused|\bconnection to server .{0,120}? failed|\bConnectionRefusedError\b|\bConnection refused\b|\bno such file or directory[,:] (?:\w+ )?['"][^'"\n]+['"]|\bopen \S+: no such file or directory|\S+: (?:command )?not found$|\bNo module named '[^'\n]+'|\bCannot find (?:module|package) '[^'.\n][^'\n]*'|\bKeyError: '[A-Z][A-Z\d_]+'/im;

/** What a failure's message says is missing, in the runtime's words. */
const missingIn = (message: string): string | undefined => MISSING.exec(message)?.[0];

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
