import { posix } from 'node:path';
import { reach } from '@countersign/repo/paths/imports';
import type { Layout } from '@countersign/repo/paths/layout';
import { type Brief, type Change, isSelfContained, type ReadyStep } from '../brief';
import type { TestReport } from '../report';
import { failsBeyondTests, type Run, type RunOptions } from '../runs';
import { livingUnits } from '../tests/rows';

export const isSlow = ({ slowSeconds = Infinity }: Brief, ms: number): boolean => ms >= slowSeconds * 1000;

/**
 * Whether a step, of which this is a whole run, takes long enough that some of its runs should have only some tests.
 * The runners that take a canary are those that can choose among their tests.
 */
export const isWorthNarrowing = (brief: Brief, step: ReadyStep, run: Run): boolean =>
  isSelfContained(step) && isSlow(brief, run.commandMs) && run.report.canaries.size > 0 && !failsBeyondTests(run);

export const unitsIn = (report: TestReport): Set<string> => new Set([...livingUnits(report), ...report.broken.keys()]);

/** Whether the base may have this unit, though its run gave no result of it. A failure in one runner keeps the next from starting. */
export const mayBeUnreached = ({ base, claim }: Change, { failure, report }: Run, unit: string): boolean =>
  failure !== undefined &&
  !livingUnits(report).has(unit) &&
  !report.broken.has(unit) &&
  (base.layout.files.has(unit) || !claim.layout.files.has(unit));

/** The same units make the same request, in whatever order they were found. */
export const wholeUnits = (units: Iterable<string>): RunOptions['only'] =>
  [...new Set(units)].sort().map((unit) => ({ unit }));

const goModuleAt = (layout: Layout, root: string): string =>
  /^module\s+"?([^\s"]+)/m.exec(layout.textOf(posix.join(root, 'go.mod')))?.[1] ?? '';

function goPackageOf(layout: Layout, path: string): string {
  const root = layout.packageOf(path);
  return posix.join(goModuleAt(layout, root), posix.relative(root, posix.dirname(path)));
}

/** The package at the root of a Go module is imported by the module's name, which is no path of the repository. */
function goRootImportedBy(layout: Layout, file: string): string[] {
  const root = layout.packageOf(file);
  if (!file.endsWith('.go') || !layout.textOf(file).includes(`"${goModuleAt(layout, root)}"`)) return [];
  return layout.code.filter((path) => /(?<!_test)\.go$/.test(path) && posix.dirname(path) === root);
}

/** The units that a file is, or is compiled into. A file of tests that the claim adds is taken to be a new one. */
export function unitsOfFile({ base, claim, edits }: Change, known: ReadonlySet<string>, path: string): string[] {
  const unit = path.endsWith('.go') ? goPackageOf(claim.layout, path) : path;
  const isNew = !base.layout.files.has(path) && edits.get(path)?.declaresTests;
  // Cargo's units are named for a crate's first file and its binary.
  if (path.endsWith('.rs')) return [...known].filter((each) => each.startsWith(`${path} `));
  return known.has(unit) || isNew ? [unit] : [];
}

/** A file of expected output has its test's name and a further extension, and may lie in a folder of snapshots. */
function ownerOf(change: Change, known: ReadonlySet<string>, path: string): string {
  const stem = path.replace(/\.\w+$/, '').replace(/__snapshots__\/([^/]+)$/, '$1');
  return posix.extname(stem) && unitsOfFile(change, known, stem).includes(stem) ? stem : path;
}

/** Where files of data are tests, those that the claim changed, and the new files among them, which may be tests too. */
export function unitsOfData(change: Change, known: ReadonlySet<string>): string[] {
  const { base, claim, edits } = change;
  const { layout } = claim;
  // Such cases often have a folder for each subject, and the claim may bring a new one.
  const homeOf = (path: string): string => posix.dirname(posix.dirname(path));
  const homes = new Set([...known].filter((unit) => layout.files.has(unit) && !layout.isCode(unit)).map(homeOf));
  return [...edits.keys()]
    .map((path) => ownerOf(change, known, path))
    .filter((path) => layout.files.has(path) && homes.has(homeOf(path)))
    .filter((path) => known.has(path) || !base.layout.files.has(path));
}

const importers = new WeakMap<Layout, Map<string, string[]>>();

function importersIn(layout: Layout): Map<string, string[]> {
  const found = importers.get(layout) ?? new Map<string, string[]>();
  if (!importers.has(layout)) {
    for (const file of [...layout.files].filter((path) => layout.isCode(path)))
      for (const path of [...layout.importsOf(file), ...goRootImportedBy(layout, file)])
        if (!found.get(path)?.push(file)) found.set(path, [file]);
  }
  importers.set(layout, found);
  return found;
}

/**
 * The units that are among `paths` or import one of them, on either side. Undefined when one of those gets into the
 * run in another way: as data, through a runner's settings, or by no import that can be read.
 */
export function unitsReaching(change: Change, known: ReadonlySet<string>, paths: string[]): string[] | undefined {
  const layouts = [change.base.layout, change.claim.layout];
  const isForAll = (path: string): boolean =>
    layouts.some((layout) => layout.toolRoleOf(path) === 'harness' || layout.namedBySettings.has(posix.basename(path)));
  const units = new Set<string>();
  for (const path of paths.map((each) => ownerOf(change, known, each))) {
    const files = [...reach([path], (file) => layouts.flatMap((layout) => importersIn(layout).get(file) ?? []))];
    const own = files.flatMap((file) => unitsOfFile(change, known, file));
    if (own.length === 0 || change.claim.layout.toolRoleOf(path) || files.some(isForAll)) return undefined;
    for (const unit of own) units.add(unit);
  }
  return [...units];
}

/** What each unit adds to a run. Time that no unit accounts for, such as that of starting processes, is shared out. */
export function costsOf({ report, commandMs }: Run): Map<string, number> {
  const units = [...unitsIn(report)];
  const known = units.reduce((sum, unit) => sum + (report.times.get(unit) ?? 0), 0);
  // Units that run at the same time add up to more than their run.
  const [scale, rest] = [Math.min(1, commandMs / known), Math.max(0, commandMs - known) / units.length];
  return new Map(units.map((unit) => [unit, (report.times.get(unit) ?? 0) * scale + rest]));
}
