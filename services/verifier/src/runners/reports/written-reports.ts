import { posix } from 'node:path';
import type { DispatchedStep } from '@countersign/contracts/run';
import { Inconclusive } from '@countersign/proof/inconclusive';
import type { Observation } from '@countersign/proof/report';
import { isBlob, withBareLineFeeds } from '@countersign/repo/git/blob-id';
import type { Tree, TreeEntry } from '@countersign/repo/git/trees';
import { pathMatcher } from '@countersign/repo/paths/glob';
import { isWithin } from '@countersign/repo/paths/is-within';
import { readBytesInside } from '@countersign/sandbox/disk/confined-files';
import { WORKSPACE } from '@countersign/sandbox/sandbox';
import type { SharedFolder } from '@countersign/sandbox/sandbox-host';
import { parsersFor } from '../../scans/threads';
import type { Execution } from '../../steps/steps';
import type { Checkout } from '../../workspace/checkouts';
import { REPORT_PLACES, REPORTS, RUN } from '../probes/layout';
import { REPORT_NAME } from './read-report';
import { isInstalled, type Search, writtenFiles } from './written-files';

/** A run that has just ended. */
export interface Ended {
  step: DispatchedStep;
  checkout: Checkout;
  files: string[];
  tree?: Tree;
  /** The run's own folder. Its settings were written just before the command started. */
  folder: SharedFolder;
  execution: Execution;
  /** What the probes reported. */
  seen: Observation[];
}

/** Where builds copy the resources of tests, and where tests keep their own files. */
const FOR_FIXTURES =
  /(?:^|\/)(?:_*fixtures?_*|test-?data|_*snapshots_*|(?:test-)?classes|resources|samples|expected|golden)$/i;

const unreadable = (message: string): Observation[] => [{ kind: 'broken', unit: '', message }];

/** The reports that were written `since` a run started. */
export class WrittenReports {
  private paths?: string[];
  private bySize?: Map<number, TreeEntry[]>;

  constructor(
    private readonly run: Ended,
    private readonly since: number,
  ) {}

  /** Those that a shim or a probe asked its runner for, or pointed to. */
  async ofRunners(): Promise<Observation[]> {
    const { folder } = this.run;
    const own = posix.relative(RUN, REPORTS);
    const asked = await writtenFiles(folder.directory, { since: this.since, ...inPlaces([own]) });
    const results: Observation[][] = [];
    for (const path of asked)
      results.push((await this.read(posix.relative(own, path), await readBytesInside(folder.directory, path))) ?? []);
    const listed = (await folder.read(posix.relative(RUN, REPORT_PLACES)))?.split('\n').filter(Boolean) ?? [];
    const places = listed.map((place) => posix.relative(WORKSPACE, posix.resolve(WORKSPACE, place)));
    return [...results, ...(places.length > 0 ? (await this.search(inPlaces(places))).values() : [])].flat();
  }

  /** Those that the step's `report` names. A file of that very name was removed before the run. */
  async named(): Promise<Observation[]> {
    const { step, checkout } = this.run;
    if (!step.report) return [];
    const bytes = await checkout.readBytes(step.report);
    const start = JSON.stringify(bytes?.toString('utf8', 0, 40));
    const other = `${step.report} is no JUnit, TRX or TAP report. It ${bytes?.length ? `starts with ${start}` : 'is empty'}.`;
    if (bytes) return (await this.read(step.report, bytes)) ?? unreadable(other);

    const pattern = posix.normalize(step.report).replace(/\/$/, '');
    const matches = pathMatcher([pattern]);
    const top = posix.dirname(`${pattern}/*`.replace(/[*?[{].*/s, '*'));
    const isOfFiles = /\.\w+$/.test(pattern) && top !== pattern;
    const search = {
      isWanted: (path: string) => (isOfFiles || REPORT_NAME.test(path)) && matches(path),
      mayHold: (folder: string) => isWithin(top, folder) || (isWithin(folder, top) && !isInstalled(folder)),
    };
    return [...(await this.search(search)).values()].flat();
  }

  /** Those anywhere else in the checkout. */
  async found(): Promise<Observation[]> {
    const reports = await this.search({
      isWanted: (path) => REPORT_NAME.test(path),
      mayHold: (folder) => !isInstalled(folder) && !FOR_FIXTURES.test(folder),
    });
    return [...reports].flatMap(([path, results]) => (results.length > 0 ? [{ kind: 'found', path }, ...results] : []));
  }

  private async search(where: Omit<Search, 'since'>): Promise<Map<string, Observation[]>> {
    const { checkout } = this.run;
    const reports = new Map<string, Observation[]>();
    for (const path of await writtenFiles(checkout.directory, { since: this.since, ...where })) {
      const bytes = await checkout.readBytes(path);
      const results = await this.read(path, bytes);
      if (bytes && results && !this.isCopy(bytes)) reports.set(path, results);
    }
    return reports;
  }

  private async read(path: string, bytes: Buffer | undefined): Promise<Observation[] | undefined> {
    const { files, step } = this.run;
    this.paths ??= [...files, ...Object.keys(step.files ?? {})];
    try {
      return bytes && (await parsersFor(bytes.length)('report', path, bytes, this.paths));
    } catch (error) {
      if (error instanceof Inconclusive) throw error;
      return unreadable(`The report ${path} is not well-formed XML: ${(error as Error).message}.`);
    }
  }

  /** Whether a file of the commit, or one that the step lays in, holds the same. */
  private isCopy(bytes: Buffer): boolean {
    const { tree, step } = this.run;
    if (!this.bySize) {
      this.bySize = new Map();
      for (const entry of tree?.values() ?? [])
        if (!this.bySize.get(entry.bytes)?.push(entry)) this.bySize.set(entry.bytes, [entry]);
    }
    const alike = [bytes, withBareLineFeeds(bytes)].flatMap(({ length }) => this.bySize?.get(length) ?? []);
    return alike.some((entry) => isBlob(bytes, entry)) || Object.values(step.files ?? {}).includes(bytes.toString());
  }
}

/** These files, and the reports in these folders. */
function inPlaces(places: string[]): Omit<Search, 'since'> {
  const [all, ways] = [new Set(places), new Set<string>()];
  for (const place of all) place.split('/').forEach((_, at, parts) => ways.add(parts.slice(0, at + 1).join('/')));
  return {
    isWanted: (path) => all.has(path) || (REPORT_NAME.test(path) && all.has(posix.dirname(path))),
    mayHold: (folder) => ways.has(folder),
  };
}
