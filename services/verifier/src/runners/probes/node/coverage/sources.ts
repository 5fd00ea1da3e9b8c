import fs from 'node:fs';
import type { Spot } from '@countersign/repo/syntax/functions/spot';
import { OUT, RUN } from '../../layout';
import { harmlessly, settings } from '../../run';

const { readFileSync, writeFileSync } = fs;

/** A stretch of a text, by offsets. */
export interface Span {
  start: number;
  end: number;
}

/** A watched file. Its text has no byte order mark. */
export interface Source {
  path: string;
  text: string;
  hadMark: boolean;
  spots: (Spot & Span)[];
}

export const SCRIPT = /\.[cm]?[jt]sx?$/;
export const WATCHED = Object.keys(settings.watch ?? {}).filter((path) => SCRIPT.test(path));

export const withoutMark = (text: string): string => text.replace(/^\uFEFF/, '');

/** The offset at which each line starts. By default lines end as they do for V8 and for source maps. */
export const lineStarts = (text: string, ends = /\r\n|[\n\r\u2028\u2029]/g): number[] => [
  0,
  ...Array.from(text.matchAll(ends), (end) => end.index + end[0].length),
];

export function readSources(): Source[] {
  return WATCHED.flatMap((path) => {
    const whole = harmlessly(() => readFileSync(`${settings.root}/${path}`, 'utf8'));
    if (whole === undefined) return [];
    const text = withoutMark(whole);
    const starts = lineStarts(text, /\n/g);
    const offset = (line: number, column: number): number => (starts[line - 1] ?? text.length) + column;
    const spots = (settings.watch?.[path] ?? []).map((spot) => ({
      ...spot,
      start: offset(spot.line, spot.column),
      end: offset(spot.endLine, spot.endColumn),
    }));
    return [{ path, text, hadMark: text !== whole, spots }];
  });
}

/** Takes back what any process says is `watched` in this file, since it may have run here unseen. */
export function noteUnseen(path: string): void {
  writeFileSync(`${OUT}/unseen`, `\n${path}\n`, { flag: 'a' });
}

let committed: Set<string> | undefined;

/**
 * Whether a file may hold the code of a watched one: it is that file, or something made it. A committed file stands
 * only for itself, since a build in the repository may be stale, and a copy among the tests is not the product.
 */
export function mayHoldSource(path: string): boolean {
  committed ??= new Set(JSON.parse(readFileSync(`${RUN}/sources.json`, 'utf8')) as string[]);
  return WATCHED.includes(path) || !committed.has(path);
}
