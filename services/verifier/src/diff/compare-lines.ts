import { diffArrays } from 'diff';

/** A line of a comparison. `old` and `now` count the lines of each side that come before it. */
export interface Compared {
  sign: ' ' | '-' | '+';
  old: number;
  now: number;
}

/** Myers' algorithm costs the square of the edits that it finds. This is 2,000 edits in one file. */
const EFFORT = 4_000_000;
const EDITS_ALWAYS_TRIED = 50;

/** Compares the files of one change, within one allowance of work. Past it, a comparison is coarser but still true. */
export class LineComparer {
  private effort = EFFORT;

  compare(before: string[], after: string[]): Compared[] {
    const lines: Compared[] = [];
    let [old, now] = [0, 0];
    for (const [oldAt, nowAt] of [...this.kept(before, after), [before.length, after.length] as const]) {
      while (old < oldAt) lines.push({ sign: '-', old: old++, now });
      while (now < nowAt) lines.push({ sign: '+', old, now: now++ });
      if (old < before.length) lines.push({ sign: ' ', old: old++, now: now++ });
    }
    return lines;
  }

  /** The places on each side of the lines that stay. */
  private kept(before: string[], after: string[]): [number, number][] {
    const shorter = Math.min(before.length, after.length);
    let [head, tail] = [0, 0];
    while (head < shorter && before[head] === after[head]) head++;
    while (head + tail < shorter && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
    const middle = this.keptAmong(before.slice(head, before.length - tail), after.slice(head, after.length - tail));
    return [
      ...Array.from({ length: head }, (_, at): [number, number] => [at, at]),
      ...middle.map(([old, now]): [number, number] => [head + old, head + now]),
      ...Array.from({ length: tail }, (_, at): [number, number] => [
        before.length - tail + at,
        after.length - tail + at,
      ]),
    ];
  }

  /** As in git, lines that only one side has are set aside first. That leaves few edits even in a rewritten file. */
  private keptAmong(before: string[], after: string[]): [number, number][] {
    const shared = (own: string[], other: Set<string>): { text: string; at: number }[] =>
      own.map((text, at) => ({ text, at })).filter(({ text }) => other.has(text));
    const [olds, nows] = [shared(before, new Set(after)), shared(after, new Set(before))];
    const maxEditLength = Math.max(EDITS_ALWAYS_TRIED, Math.floor(Math.sqrt(Math.max(0, this.effort))));
    // Among lines that repeat, each edit can cost a walk through the whole file.
    let matches = maxEditLength ** 2 + 4 * olds.length;
    const parts = diffArrays(olds, nows, { comparator: (a, b) => a.text === b.text && matches-- > 0, maxEditLength });
    const kept: [number, number][] = [];
    let [old, now] = [0, 0];
    for (const { added, removed, count } of parts ?? []) {
      if (added) now += count;
      else if (removed) old += count;
      else for (let left = count; left > 0; left--) kept.push([olds[old++]?.at ?? 0, nows[now++]?.at ?? 0]);
    }
    this.effort -= Math.min(maxEditLength, olds.length + nows.length - 2 * kept.length) ** 2;
    return kept;
  }
}
