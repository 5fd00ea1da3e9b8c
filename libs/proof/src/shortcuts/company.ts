import type { Change } from '../brief';

/** A word that more files of tests than this have is the project's vocabulary, and tells of no tie between two. */
const MOST_SHARING = 2;

const wordsIn = (text: string): Set<string> => new Set(text.match(/[\p{L}_][\p{L}\p{N}_]{2,}/gu));

/** The unit that has the most of the rare words in what the claim wrote. What one test leaves, another finds by name. */
function closestTo({ base, edits }: Change, paths: string[], others: string[]): string | undefined {
  const written = paths.flatMap((path) => {
    const { before = '', after = '' } = edits.get(path) ?? {};
    const old = new Set(before.split('\n'));
    return after.split('\n').filter((line) => !old.has(line));
  });
  const words = new Map(others.map((unit) => [unit, wordsIn(base.layout.textOf(unit))]));
  const scores = new Map<string, number>();
  for (const word of wordsIn(written.join('\n'))) {
    const sharing = others.filter((unit) => words.get(unit)?.has(word));
    for (const unit of sharing.length <= MOST_SHARING ? sharing : [])
      scores.set(unit, (scores.get(unit) ?? 0) + 1 / sharing.length);
  }
  return [...scores].sort(([, a], [, b]) => b - a)[0]?.[0];
}

/**
 * The units to run with the changed files of tests at `paths`, in case a test needs what another leaves: the closest,
 * and the quickest for as long as `ms` lasts. `costs` has the units to choose from.
 */
export function companyFor(change: Change, paths: string[], costs: Map<string, number>, ms: number): string[] {
  const closest = closestTo(change, paths, [...costs.keys()]);
  let room = ms - (costs.get(closest ?? '') ?? 0);
  const quickest = [...costs]
    .filter(([unit]) => unit !== closest)
    .sort(([, a], [, b]) => a - b)
    .filter(([, cost]) => (room -= cost) >= 0)
    .map(([unit]) => unit);
  return closest === undefined ? quickest : [closest, ...quickest];
}
