import type { Evidence, Examined } from './evidence';

/** A line that holds several statements counts for a gap in any, and else for the one of which most is shown. */
const WEAKEST_FIRST: Examined[] = ['not_examined', 'ran', 'witnessed', 'unnoticed', 'never_ran'];

/** The status of each line, by `PATH:LINE`. */
export function examinedLines(statements: Evidence['statements']): Map<string, Examined> {
  return new Map(
    statements
      .toSorted((a, b) => WEAKEST_FIRST.indexOf(a.status) - WEAKEST_FIRST.indexOf(b.status))
      .flatMap(({ path, lines, status }) => lines.map((line) => [`${path}:${line}`, status] as const)),
  );
}
