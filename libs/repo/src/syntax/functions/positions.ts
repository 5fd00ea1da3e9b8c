import type { SyntaxNode } from '../parse';
import type { Splice } from './splice';
import type { Spot } from './spot';

/** Turns the parser's offsets into places in the file, which may have a byte order mark and carriage returns. */
export interface Positions {
  lineAt(offset: number): number;
  spotOf(node: SyntaxNode): Spot;
  place(splices: Splice[]): Splice[];
}

function countBelow(sorted: number[], limit: number): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((sorted[middle] ?? limit) < limit) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** `parsed` is `source` as the parser saw it. */
export function positionsIn(source: string, parsed: string): Positions {
  const dropped = [...source.matchAll(/^\uFEFF|\r(?=\n)/g)].map(({ 0: text, index }, count) =>
    text === '\r' ? index - count : -1,
  );
  const breaks = [...parsed.matchAll(/\n/g)].map(({ index }) => index);
  const lineAt = (offset: number): number => countBelow(breaks, offset) + 1;
  const columnAt = (offset: number): number => offset - (breaks[lineAt(offset) - 2] ?? -1) - 1;
  const original = (offset: number): number => offset + countBelow(dropped, offset);
  return {
    lineAt,
    spotOf({ start, text }) {
      const end = start + text.trimEnd().length;
      return { line: lineAt(start), column: columnAt(start), endLine: lineAt(end), endColumn: columnAt(end) };
    },
    place: (splices) => splices.map(({ start, end, text }) => ({ start: original(start), end: original(end), text })),
  };
}
