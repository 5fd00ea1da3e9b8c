import { availableParallelism, cpus, loadavg, totalmem } from 'node:os';
import { median } from '../../services/cli/src/prove/statistics';

/** The median of each field. */
export const medians = (records: Record<string, number>[]): Record<string, number> =>
  Object.fromEntries(Object.keys(records[0]!).map((name) => [name, median(records.map((record) => record[name]!))]));

export async function milliseconds(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

export const show = (value: number): string =>
  value.toLocaleString('en', value >= 100 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 3 });

export const showAll = (record: Record<string, number>): string =>
  Object.entries(record)
    .map(([name, value]) => `${name} ${show(value)}`)
    .join(', ');

export function table(rows: string[][]): string {
  const width = (column: number) => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  const line = (row: string[]) => row.map((cell, column) => cell.padEnd(width(column))).join('  ');
  return rows.map((row) => line(row).trimEnd()).join('\n');
}

export const machine = () =>
  `${availableParallelism()} x ${cpus()[0]?.model}, ${show(totalmem() / 2 ** 30)} GiB, Node ${process.version}, ` +
  `load average ${show(loadavg()[0]!)} at the start`;
