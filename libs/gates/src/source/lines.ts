import { redact } from '../redact';

/** Finds lines by offset in logarithmic time, so that many findings on one huge line stay cheap. */
export class Lines {
  private readonly starts = [0];

  constructor(private readonly text: string) {
    for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) this.starts.push(at + 1);
  }

  /** Counted from 1. */
  numberAt(offset: number): number {
    return countUpTo(this.starts, offset, (start) => start);
  }

  startAt(offset: number): number {
    return this.starts[this.numberAt(offset) - 1] ?? 0;
  }

  endAt(offset: number): number {
    return (this.starts[this.numberAt(offset)] ?? this.text.length + 1) - 1;
  }
}

/** Each line without its ending, one at a time: a list of 24 million empty lines takes 200 MB. */
export function* eachLine(text: string): Generator<string, undefined> {
  for (let start = 0; start <= text.length;) {
    const end = (text.indexOf('\n', start) + 1 || text.length + 1) - 1;
    yield text.slice(start, end > start && text[end - 1] === '\r' ? end - 1 : end);
    start = end + 1;
  }
}

/** How many of the sorted items lie at or before the offset. */
export function countUpTo<T>(sorted: T[], offset: number, offsetOf: (item: T) => number): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (offsetOf(sorted[middle] as T) <= offset) low = middle + 1;
    else high = middle;
  }
  return low;
}

const EXCERPT_LENGTH = 120;

/** Text fit to quote in a finding. It is redacted before it is cut, since half a secret matches no rule. */
export function excerpt(text: string): string {
  const clean = redact(text.slice(0, 1000))
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .trim();
  return (clean.length > EXCERPT_LENGTH ? `${clean.slice(0, EXCERPT_LENGTH)}…` : clean).toWellFormed();
}
