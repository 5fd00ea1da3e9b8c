import fs from 'node:fs';
import { OUT } from '../layout';
import { harmlessly, isChosen, settings } from '../run';

// These are taken now, since tests replace them with mocks.
const { existsSync, writeFileSync } = fs;
const { setTimeout } = globalThis;
const exit = process.exit.bind(process);

/** The names that are wanted of a unit, as patterns. Nothing means that all its tests are. */
export function wantedIn(unit: string): string[] | undefined {
  const names = settings.only?.flatMap((test) => (test.unit === unit ? [test.name] : []));
  if (!settings.byName || !names?.every((name) => name !== undefined)) return undefined;
  return names.map((name) => name.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&').replaceAll('…', '[^]*'));
}

const patterns = new Map<string, RegExp | undefined>();

/** Whether a test of a chosen unit is wanted, or is the parent of one that is. */
export function isWanted(unit: string, titles: string[]): boolean {
  if (!patterns.has(unit)) {
    const parts = wantedIn(unit)?.map((name) => name.split(' > '));
    const withParents = parts?.flatMap((all) => all.map((_, at) => all.slice(0, at + 1).join(' > ')));
    patterns.set(unit, withParents && new RegExp(`^(?:${[...new Set(withParents)].join('|')})$`));
  }
  return patterns.get(unit)?.test(titles.join(' > ')) ?? true;
}

const FAILED = `${OUT}/failed`;
const GRACE_MS = 1000;
let failedHere = false;

/** Tells every runner of a run with `bail` to start nothing more. */
export function noteFailure(): void {
  if (!settings.bail) return;
  failedHere = true;
  harmlessly(() => writeFileSync(FAILED, ''));
}

export const hasBailed = (): boolean => !!settings.bail && existsSync(FAILED);

export const shouldRun = (unit: string): boolean => isChosen(unit) && !hasBailed();

/** A test that fails often leaves a server open, which would keep the process until the run times out. */
export function exitSoonIfFailed(): void {
  if (failedHere) setTimeout(exit, GRACE_MS, 1).unref();
}
