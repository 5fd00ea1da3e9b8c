import fs from 'node:fs';
import { isMainThread } from 'node:worker_threads';
import { nearestMark, ownMark } from '../../lineage';
import { harmlessly } from '../../run';

// The processes and threads that a test starts learn their unit from a variable. Where one process runs a unit at a
// time it also keeps a file, as Python's probe does, which reaches a child that has no variables or that outlives its unit.

export const UNIT = 'COUNTERSIGN_UNIT';

const { readFileSync, writeFileSync } = fs;
const lastIn = (file: string): string | undefined => harmlessly(() => readFileSync(file, 'utf8').split('\n').pop());

let unit = '';
let inheritedFile: string | undefined;

export function inheritUnit(): void {
  inheritedFile = nearestMark('unit')?.mark;
  unit = (inheritedFile && lastIn(inheritedFile)) ?? process.env[UNIT] ?? '';
}

/** A process that has outlived the unit that started it may be serving any. */
export const currentUnit = (): string => (inheritedFile && lastIn(inheritedFile) !== unit ? '' : unit);

/** Returns whether that is another unit than before. */
export function setUnit(next: string): boolean {
  process.env[UNIT] = next;
  const isAnother = next !== unit;
  if (isAnother && isMainThread) harmlessly(() => writeFileSync(ownMark('unit'), `\n${next}`, { flag: 'a' }));
  if (isAnother) [unit, inheritedFile] = [next, undefined];
  return isAnother;
}
