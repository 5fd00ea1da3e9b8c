import { median, sum } from '../../../services/cli/src/prove/statistics';
import type { Countersign } from '../countersign';
import { milliseconds, show } from '../figures';
import type { Scope } from '../scope';
import { cpuMicroseconds } from '../usage';
import type { StoredData } from './stored-data';

export interface Bench {
  scope: Scope;
  /** A full-size count, at this run's scale. */
  scaled(count: number): number;
  stored: StoredData;
}

export interface Figure {
  what: string;
  value: number;
  unit: string;
  atMost?: number;
  atLeast?: number;
  note?: string;
}

export type Measure = (bench: Bench) => AsyncGenerator<Figure>;

/** For a call that may take minutes, and must not be repeated. */
export const PATIENT = { timeoutSeconds: 900, retrySeconds: 0 };

export async function medianOf(runs: number, work: (run: number) => Promise<number>): Promise<number> {
  const values = [];
  for (let run = 0; run < runs; run++) values.push(await work(run));
  return median(values);
}

/** The median time of some runs, beside the servers' CPU time for one, which a busy machine distorts far less. */
export async function timed({ processes }: Countersign, runs: number, work: (run: number) => Promise<unknown>) {
  const cpu = () => sum(Object.values(cpuMicroseconds(processes))) / 1000;
  const before = cpu();
  const value = await medianOf(runs, (run) => milliseconds(() => work(run)));
  return { value, unit: 'ms', note: `servers' CPU ${show((cpu() - before) / runs)} ms` };
}
