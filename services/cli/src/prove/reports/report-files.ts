import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { UsageError } from '../../errors';
import type { Proof } from '../proof';
import { junitOf } from './junit';
import { sarifOf } from './sarif';

export interface ReportOptions {
  sarif?: string;
  junit?: string;
}

const FORMATS = { sarif: sarifOf, junit: junitOf };

async function write(options: ReportOptions, textOf: (format: keyof ReportOptions) => string): Promise<void> {
  for (const format of ['sarif', 'junit'] as const) {
    const path = options[format];
    if (path === undefined) continue;
    const text = textOf(format);
    try {
      await mkdir(dirname(path), { recursive: true });
      await writeFile(path, text);
    } catch (cause) {
      throw new UsageError(`--${format} ${path} cannot be written: ${(cause as Error).message}`, { cause });
    }
  }
}

/** This shows a wrong path at once, and keeps an earlier run's report from passing for that of a run which breaks off. */
export async function emptyReports(options: ReportOptions): Promise<void> {
  const { sarif, junit } = options;
  if (sarif && junit && resolve(sarif) === resolve(junit))
    throw new UsageError(`--sarif and --junit both name ${sarif}. Give each a file of its own.`);
  await write(options, () => '');
}

export const writeReports = (options: ReportOptions, proof: Proof): Promise<void> =>
  write(options, (format) => FORMATS[format](proof));
