import fs from 'node:fs';
import path from 'node:path';
import type { Observation } from '@countersign/proof/report';
import { OUT, RUN, type RunSettings } from './layout';

// These are taken now, since tests replace them with mocks.
const { openSync, readFileSync, statSync, writeSync } = fs;
const { stringify } = JSON;

/** The event on `process` by which a runner's set-up file says which unit is next. */
export const ENTER_UNIT = Symbol.for('countersign.unit');
/** The event on `process` by which Playwright's reporter says that the run is over. */
export const PLAYWRIGHT_ENDED = Symbol.for('countersign.playwright');

export const settings = JSON.parse(readFileSync(`${RUN}/settings.json`, 'utf8')) as RunSettings;

const MAX_MESSAGE_LENGTH = 4000;
let observations: number | undefined;

export function observe(observation: Observation): void {
  const message = 'message' in observation ? observation.message?.slice(0, MAX_MESSAGE_LENGTH) : undefined;
  harmlessly(() => {
    observations ??= openSync(`${OUT}/observations`, 'a');
    writeSync(observations, `\n${stringify({ ...observation, message })}\n`);
  });
}

export function took(unit: string, ms: number | undefined): void {
  if (ms) observe({ kind: 'took', unit, ms });
}

/** A version of a runner that its probe does not fit must still run. It is then judged by its exit code. */
export function harmlessly<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

const TOP = `${settings.root}/`;

/** A path or a file URL, as a path from the top of the checkout. It is asked of every file that a process loads. */
export function relative(file: string): string {
  const absolute = file.startsWith('file:') ? decodeURIComponent(new URL(file).pathname) : file;
  const isPlain = absolute.startsWith(TOP) && !/\/\.{0,2}(?:\/|$)/.test(absolute);
  return isPlain ? absolute.slice(TOP.length) : path.relative(settings.root, absolute);
}

/** Whether a path from the top of the checkout is the project's, and not a dependency's. */
export const isOwn = (file: string): boolean => !/^\.\.(?:\/|$)|(?:^|\/)(?:node_modules|\.git|\.yarn)\//.test(file);

/** The chosen units that are files of this checkout, as absolute paths. */
export const chosenFiles = (): string[] =>
  [...new Set(settings.only?.map(({ unit }) => path.join(settings.root, unit)))].filter((file) =>
    harmlessly(() => statSync(file).isFile()),
  );

/** Whole units are chosen, since a test may need the ones before it in its file. */
export const isChosen = (unit: string): boolean => settings.only?.some((test) => test.unit === unit) ?? true;
