import { lstat, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { FileSummary } from '@countersign/contracts/work-gate/before-editing';
import { git } from '@countersign/repo/git/git';
import { isOwnSource } from '@countersign/work-gate/file-size';
import { summariseFile } from '@countersign/work-gate/summarise-file';
import { decodeText } from '@countersign/repo/text';
import { UsageError } from '../errors';

/** Summarises the source files that git tracks or would add, as they are on disk. Links are not followed. */
export async function summariseCheckout(directory: string): Promise<FileSummary[]> {
  const listing = await git(['-C', directory, 'ls-files', '-z', '--cached', '--others', '--exclude-standard']).catch(
    (error: Error) => {
      throw new UsageError(`--repo must be a git checkout: ${error.message.replace(/^fatal: /, '')}`);
    },
  );
  const summaries: FileSummary[] = [];
  for (const path of new Set(listing.split('\0').filter(isOwnSource))) {
    const file = join(directory, path);
    const onDisk = await lstat(file).catch(() => undefined);
    if (onDisk?.isFile()) summaries.push(summariseFile(path, decodeText(await readFile(file))));
  }
  return summaries;
}
