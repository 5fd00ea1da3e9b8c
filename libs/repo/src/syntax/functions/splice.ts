/** Puts `text` in the place of the characters from `start` up to `end`. */
export interface Splice {
  start: number;
  end: number;
  text: string;
}

export const insertAt = (offset: number, text: string): Splice => ({ start: offset, end: offset, text });

/** The splices may come in any order. One that starts inside another's range is dropped with the text that it was for. */
export function applySplices(text: string, splices: Splice[]): string {
  let [result, from] = ['', 0];
  for (const splice of splices.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
    if (splice.start < from) continue;
    result += text.slice(from, splice.start) + splice.text;
    from = splice.end;
  }
  return result + text.slice(from);
}
