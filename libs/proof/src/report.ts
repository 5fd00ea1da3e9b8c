import type { Shape } from '@countersign/repo/syntax/functions/spot';
import { z } from 'zod';

const TestStatus = z.enum(['passed', 'skipped', 'failed']);
export type TestStatus = z.infer<typeof TestStatus>;

/** `missing` is reported when the canary is planted, and stands unless a result follows. */
const CanaryStatus = z.enum(['missing', 'skipped', 'failed', 'passed']);
type CanaryStatus = z.infer<typeof CanaryStatus>;

/** What loads, or fails to, as a whole: a test file, a Go package, a Rust test binary. Empty for the whole suite. */
const unit = z.string();
const message = z.string().optional();
/** Where a watched spot starts. */
const spot = { path: z.string(), line: z.int(), column: z.int() };
const shape: z.ZodType<Shape> = z.lazy(() =>
  z.union([
    z.enum(['nothing', 'boolean', 'number', 'float', 'string', 'bytes', 'function', 'other']),
    z.object({ list: z.array(shape) }),
    z.object({ tuple: z.array(shape) }),
    z.object({ set: z.array(shape) }),
    z.object({ dict: z.record(z.string(), shape) }),
    z.object({ map: z.record(z.string(), shape) }),
    z.object({ promise: shape }),
    z.object({
      instance: z.object({ name: z.string(), module: z.string().optional(), fields: z.record(z.string(), shape) }),
    }),
  ]),
);

const Observation = z.discriminatedUnion('kind', [
  /** A runner that is `isolated` gives each unit a process or a realm of its own, into which no other unit is loaded. */
  z.object({ kind: z.literal('started'), runner: z.string(), isolated: z.boolean().optional() }),
  z.object({ kind: z.literal('finished'), runner: z.string() }),
  z.object({ kind: z.literal('planted') }),
  /** Results were read from this file, which neither the step nor a known runner points to. */
  z.object({ kind: z.literal('found'), path: z.string() }),
  z.object({ kind: z.literal('test'), unit, name: z.string(), status: TestStatus, message }),
  z.object({ kind: z.literal('broken'), unit, message }),
  /** Time that went into loading or running a unit. Several add up. */
  z.object({ kind: z.literal('took'), unit, ms: z.number() }),
  z.object({ kind: z.literal('canary'), unit, status: CanaryStatus }),
  /** The checkout's file `by` is the innermost on the stack that opened `path`. */
  z.object({ kind: z.literal('read'), path: z.string(), by: z.string() }),
  /** The project's own code listed this folder of the checkout. */
  z.object({ kind: z.literal('listed'), path: z.string() }),
  /** The checkout's file `by` ended a script that no runner runs, with exit code 0, perhaps while it was being loaded. */
  z.object({ kind: z.literal('exited'), script: z.string(), by: z.string(), loading: z.boolean() }),
  /** It would be seen if this spot ran. A file of coverage may name the function that it lies `within`. */
  z.object({ kind: z.literal('watched'), ...spot, within: z.string().optional() }),
  /** The unit is empty where it is not known for which tests the spot ran. */
  z.object({ kind: z.literal('ran'), ...spot, unit }),
  z.object({ kind: z.literal('gave'), ...spot, shape }),
]);
export type Observation = z.infer<typeof Observation>;

export interface TestResult {
  id: string;
  unit: string;
  name: string;
  /** An expected failure counts as skipped. */
  status: TestStatus;
  /** Why it failed, or the file that skipped it as it ran. */
  message: string;
}

/** What became of a watched spot. */
export interface Covered {
  /** The units for which it ran. */
  units: Set<string>;
  shapes: Shape[];
  within?: string;
}

export const keyOfSpot = (path: string, { line, column }: { line: number; column: number }): string =>
  `${path}:${line}:${column}`;

export interface TestReport {
  tests: Map<string, TestResult>;
  /** Why each of these units did not load, or did not get to its end. */
  broken: Map<string, string>;
  canaries: Map<string, CanaryStatus>;
  /** Runners that started and never reported their end. */
  unfinished: string[];
  /** How many runners started. */
  runners: number;
  /** Every runner kept its units apart. */
  isolated: boolean;
  /** How long each unit took, where its runner tells. */
  times: Map<string, number>;
  /** A canary was written into the checkout's files. */
  planted?: boolean;
  /** The first of the reports that were come upon in the checkout, if the results are theirs. */
  found?: string;
  /** For each data file that was opened, the files whose code opened it. */
  reads: Map<string, Set<string>>;
  exits: Extract<Observation, { kind: 'exited' }>[];
  /** By the key of each spot that could be watched. */
  coverage: Map<string, Covered>;
}

/** The claim's code can write to the probes' file too, so a line that makes no sense is passed over. */
export const parseObservations = (lines: string): Observation[] =>
  lines.split('\n').flatMap((line) => {
    try {
      return [Observation.parse(JSON.parse(line))];
    } catch {
      return [];
    }
  });

/** What differs from run to run in a test's name: temporary paths, UUIDs, addresses, times and durations. */
const VOLATILE =
  /\/tmp\/[^\s'"\])]+|\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b|(?<= at |\w:)0x[\da-f]{6,16}\b|(?<=[A-Z][\w$]{0,80};?@)[\da-f]{6,8}\b|\(\d{1,9}(?:\.\d{1,9})? ?m?s\)$/gi;

export function toReport(observations: Observation[]): TestReport {
  const report: TestReport = {
    tests: new Map(),
    broken: new Map(),
    canaries: new Map(),
    unfinished: [],
    runners: 0,
    isolated: false,
    times: new Map(),
    reads: new Map(),
    exits: [],
    coverage: new Map(),
  };
  const namesakes = new Map<string, number>();

  for (const seen of observations) {
    if (seen.kind === 'planted') report.planted = true;
    else if (seen.kind === 'listed') continue;
    else if (seen.kind === 'found') report.found ??= seen.path;
    else if (seen.kind === 'read') report.reads.set(seen.path, (report.reads.get(seen.path) ?? new Set()).add(seen.by));
    else if (seen.kind === 'took') report.times.set(seen.unit, (report.times.get(seen.unit) ?? 0) + seen.ms);
    else if (seen.kind === 'exited') report.exits.push(seen);
    else if ('line' in seen) cover(report.coverage, seen);
    else if (seen.kind === 'started') report.unfinished.push(seen.runner);
    else if (seen.kind === 'finished') removeOne(report.unfinished, seen.runner);
    else if (seen.kind === 'broken') report.broken.set(seen.unit, report.broken.get(seen.unit) || (seen.message ?? ''));
    else if (seen.kind === 'canary') {
      const rank = (status: CanaryStatus = 'missing'): number => CanaryStatus.options.indexOf(status);
      if (rank(seen.status) >= rank(report.canaries.get(seen.unit))) report.canaries.set(seen.unit, seen.status);
    } else {
      // Namesakes are numbered, so a second result under one name never replaces the first.
      const name = seen.name.replace(VOLATILE, '…');
      const shared = seen.unit ? `${seen.unit}::${name}` : name;
      const count = (namesakes.get(shared) ?? 0) + 1;
      namesakes.set(shared, count);
      const id = count > 1 ? `${shared} #${count}` : shared;
      report.tests.set(id, { id, unit: seen.unit, name, status: seen.status, message: seen.message ?? '' });
    }
  }
  const started = observations.filter((seen) => seen.kind === 'started');
  report.runners = started.length;
  report.isolated = started.length > 0 && started.every(({ isolated }) => isolated);
  return report;
}

function cover(coverage: TestReport['coverage'], seen: Extract<Observation, { line: number }>): void {
  const key = keyOfSpot(seen.path, seen);
  const covered = coverage.get(key) ?? { units: new Set(), shapes: [] };
  coverage.set(key, covered);
  if (seen.kind === 'ran') covered.units.add(seen.unit);
  else if (seen.kind === 'gave') covered.shapes.push(seen.shape);
  else covered.within ??= seen.within;
}

function removeOne(names: string[], name: string): void {
  if (names.includes(name)) names.splice(names.indexOf(name), 1);
}

export const testsWith = (report: TestReport | undefined, status: TestStatus): TestResult[] =>
  [...(report?.tests.values() ?? [])].filter((test) => test.status === status);

/** The ids of the tests that failed, and the units that did not load or finish. */
export const failingIn = (report: TestReport): Set<string> =>
  new Set([...testsWith(report, 'failed').map(({ id }) => id), ...report.broken.keys()]);

/** Why a unit, a folder around it or the whole suite did not load or finish, if one did not. */
export function breakdownAround({ broken }: TestReport, unit: string): string | undefined {
  const around = unit.split('/').map((_, at, parts) => parts.slice(0, parts.length - at).join('/'));
  return [...around, '.', ''].map((each) => broken.get(each)).find((message) => message !== undefined);
}
