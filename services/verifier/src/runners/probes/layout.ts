import type { Spot } from '@countersign/repo/syntax/functions/spot';

/**
 * Where the probes find things in the sandbox. The probes in Python and shell spell the same paths.
 * Coverage tools, transpilers and Vite all leave alone what lies under `node_modules`.
 */
export const PROBES = '/countersign/node_modules/probes';
/** One run's folder: its settings, and `out`, the only part that a command can write to. */
export const RUN = '/countersign/run';
export const OUT = `${RUN}/out`;
/** A shim or a probe has its runner write reports of any known format into this folder. */
export const REPORTS = `${OUT}/reports`;
/** Or it lists here, one a line, the files and folders of the checkout in which its runner writes them anyway. */
export const REPORT_PLACES = `${OUT}/report-places`;

/** With these variables nyc instruments nothing, which is most of what it costs. */
export const WITHOUT_NYC = { NYC_CONFIG_OVERRIDE: '{"hookRequire":false}' };

/** Where in the home folder Jest keeps its cache, and the file there which says that it may hold what goes stale. */
export const [JEST_CACHE, UNFIT_TO_KEEP] = ['.cache/countersign/jest', 'unfit'];

export interface RunSettings {
  /** The checkout. */
  root: string;
  /** The name of this run's canary, if it has one. It is random, so that no code can be written to expect it. */
  canary?: string;
  /** A unit of Go or Cargo may also be given as a file of its tests. */
  only?: { unit: string; name?: string }[];
  /** Of a unit in `only`, just the tests that are named there. Otherwise all run, since one may need those before it. */
  byName?: boolean;
  /** A runner whose units share a process also loads those that are not in `only`, and runs none of their tests. */
  loadAll?: boolean;
  /** The runner stops at its first failure. */
  bail?: boolean;
  /** The spots of which coverage is wanted, by path. */
  watch?: Record<string, Spot[]>;
}
