import { execFile } from 'node:child_process';
import { rm, statfs } from 'node:fs/promises';
import { promisify } from 'node:util';
import { SandboxError } from '../sandbox-error';
import { MiB } from '../settings';

// coreutils walk trees of any depth without following links, which matters for folders that a claim's code has written.
const run = promisify(execFile);

const FULL_BYTES = 16 * MiB;
/** A program that ran out of space often removes what it had written, and so leaves some. */
const NEARLY_FULL_BYTES = 1024 * MiB;

/** Also removes folders without write permission, such as Go's module cache. */
export async function removeTree(path: string): Promise<void> {
  try {
    await run('rm', ['-rf', '--', path]);
  } catch {
    await run('chmod', ['-R', 'u+rwX', '--', path]);
    await run('rm', ['-rf', '--', path]);
  }
}

/** For a folder that is nearly always small, where starting a process costs more than the work. */
export const removeSmallTree = (path: string): Promise<void> =>
  rm(path, { recursive: true, force: true }).catch(() => removeTree(path));

export async function copyTree(from: string, to: string): Promise<void> {
  await run('cp', ['-a', '--reflink=auto', '--no-target-directory', '--', from, to]);
}

export async function copyInto(paths: string[], folder: string): Promise<void> {
  await run('cp', ['-a', '--reflink=auto', '--target-directory', folder, '--', ...paths]);
}

export async function chownTree(path: string, id: number): Promise<void> {
  await run('chown', ['-hR', `${id}:${id}`, '--', path]);
}

export async function makeFifos(paths: string[]): Promise<void> {
  await run('mkfifo', ['-m', '666', '--', ...paths]);
}

export async function usedBytes(paths: string[]): Promise<number> {
  // du fails when a file vanishes under it, and still prints the total of the rest.
  const { stdout } = await run('du', ['-skc', '--', ...paths]).catch((error: { stdout?: string }) => error);
  return Number(/(\d+)\s+\S+\s*$/.exec(stdout ?? '')?.[1] ?? 0) * 1024;
}

export async function freeBytes(path: string): Promise<number> {
  const { bavail, bsize } = await statfs(path);
  return bavail * bsize;
}

/** Called before blaming a claim for something that went wrong while files were written. */
export async function requireFreeDisk(path: string, output: string): Promise<void> {
  const free = await freeBytes(path);
  if (free < FULL_BYTES || (free < NEARLY_FULL_BYTES && /ENOSPC|no space left on device/i.test(output))) {
    throw new SandboxError("The verifier's disk is full. Its operator must free space in the data folder.");
  }
}
