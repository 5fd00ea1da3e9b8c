import { diffChars } from 'diff';

/** The known value that a mistyped one most likely stands for: one that holds it, or that differs in a few letters. */
export function nearest(typed: string, known: string[]): string | undefined {
  const wanted = typed.toLowerCase();
  const maxEditLength = Math.max(2, Math.floor(wanted.length / 4));
  const distance = (value: string): number =>
    value.includes(wanted)
      ? value.length - wanted.length
      : (diffChars(wanted, value, { maxEditLength })?.reduce(
          (edits, { added, removed, count }) => edits + (added || removed ? count : 0),
          0,
        ) ?? Infinity);
  return known
    .map((value) => ({ value, edits: distance(value.toLowerCase()) }))
    .filter(({ edits }) => edits < Infinity)
    .sort((a, b) => a.edits - b.edits)[0]?.value;
}
