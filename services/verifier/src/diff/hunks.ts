import type { Hunk } from '@countersign/contracts/diff';
import { jsonBytes } from '@countersign/contracts/shorten-result';
import type { ChangedFile } from '@countersign/repo/changed-file';
import type { Compared, LineComparer } from './compare-lines';
import { shownLines } from './shown-lines';

/** Lines of a file, counted from 0. `to` is not among them. */
export interface Range {
  from: number;
  to: number;
}

const CONTEXT = 3;
const NO_NEWLINE = '\\No newline at the end of the file';

/** Each line keeps its ending, so that a change to the ending alone is a change. */
const linesOf = (text: string): string[] => text.match(/[^\n]*\n|[^\n]+/g) ?? [];

export const isChanged = (line: string): boolean => line.startsWith('+') || line.startsWith('-');

/** Makes the hunks of one file. Its lines are compared as written, so a secret that changes shows as a change, redacted. */
export class FileHunks {
  private readonly written: Record<'before' | 'after', string[]>;
  private readonly shown: Record<'before' | 'after', string[]>;
  /** Only where every line ends in CRLF can a carriage return be left out without hiding a change. */
  private readonly showsReturns: boolean;

  constructor(
    { path, old_path = path, before, after }: ChangedFile,
    private readonly comparer: LineComparer,
    hide: (text: string) => string,
  ) {
    this.written = { before: linesOf(before), after: linesOf(after) };
    const paths = [old_path, path];
    this.shown = { before: shownLines(paths, hide(before)), after: shownLines(paths, hide(after)) };
    this.showsReturns = [before, after].some((text) => /(?<!\r)\n/.test(text));
  }

  /**
   * The changed lines and the `noted` ones, which are numbers of new lines, each with those around it. `inPart`
   * counts the changed lines that are redacted or cut.
   */
  all(noted: Set<number>): { hunks: Hunk[]; inPart: number } {
    const compared = this.comparer.compare(this.written.before, this.written.after);
    const ranges: Range[] = [];
    for (const [at, { sign, now }] of compared.entries()) {
      if (sign === ' ' && !noted.has(now + 1)) continue;
      const [from, to, last] = [Math.max(0, at - CONTEXT), at + CONTEXT + 1, ranges.at(-1)];
      if (last && from <= last.to) last.to = to;
      else ranges.push({ from, to });
    }
    const isInPart = (line: Compared): boolean => {
      const { written, shown } = this.textsOf(line);
      return shown !== written.replace(/\n$/, '');
    };
    return {
      hunks: ranges.map(({ from, to }) => this.hunkOf(compared.slice(from, to))),
      inPart: compared.filter((line) => line.sign !== ' ' && isInPart(line)).length,
    };
  }

  /** One part of the old file against one part of the new, whole. */
  between(old: Range, now: Range): Hunk {
    const { before, after } = this.written;
    const compared = this.comparer.compare(before.slice(old.from, old.to), after.slice(now.from, now.to));
    return this.hunkOf(compared.map((line) => ({ ...line, old: old.from + line.old, now: now.from + line.now })));
  }

  private textsOf({ sign, old, now }: Compared): { written: string; shown: string } {
    const [side, at] = sign === '-' ? (['before', old] as const) : (['after', now] as const);
    return { written: this.written[side][at] ?? '', shown: this.shown[side][at] ?? '' };
  }

  private hunkOf(compared: Compared[]): Hunk {
    const lines = compared.flatMap((each) => {
      const { written, shown } = this.textsOf(each);
      const isEnded = written.endsWith('\n');
      const line = each.sign + (isEnded && !this.showsReturns ? shown.replace(/\r$/, '') : shown);
      return each.sign === ' ' || isEnded ? line : [line, NO_NEWLINE];
    });
    const { old = 0, now = 0 } = compared[0] ?? {};
    return { old_start: old + 1, new_start: now + 1, lines };
  }
}

/** A short line counts for this much, which also bounds the rows that a page must draw. */
const LEAST_LINE_BYTES = 24;
const HEADER_BYTES = 60;

const lineBytes = (line: string): number => Math.max(LEAST_LINE_BYTES, jsonBytes(line) + 1);

/** No less than their bytes as JSON. */
export const roomFor = (hunks: Hunk[]): number =>
  hunks.reduce((sum, { lines }) => lines.reduce((own, line) => own + lineBytes(line), sum + HEADER_BYTES), 0);

/** The start of the hunks, in at most so much room. */
export function hunksWithin(hunks: Hunk[], bytes: number): Hunk[] {
  const kept: Hunk[] = [];
  let room = bytes;
  for (const hunk of hunks) {
    room -= HEADER_BYTES;
    const end = hunk.lines.findIndex((line) => (room -= lineBytes(line)) < 0);
    if (end !== 0) kept.push(end < 0 ? hunk : { ...hunk, lines: hunk.lines.slice(0, end) });
    if (end >= 0) break;
  }
  return kept;
}
