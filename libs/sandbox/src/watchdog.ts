import { readdir, readFile, readlink } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { freeBytes, usedBytes } from './disk/folders';
import type { SandboxLimits } from './settings';

export type Limit = 'memory' | 'processes' | 'disk' | 'output';

const INTERVAL_MS = 200;
/** Walking page tables is slow, so the next walk waits this many times as long as the last took, up to a second. */
const REST_AFTER_WALK = 10;

/** The folders of the command's own /proc, which lists its processes and no others. */
async function processesOf(init: number): Promise<string[]> {
  const proc = `/proc/${init}/root/proc`;
  // Until bubblewrap has moved into the new root, this is still the host's /proc.
  const [own, seen] = await Promise.all([`/proc/${init}`, `${proc}/1`].map((path) => readlink(`${path}/ns/pid`)));
  if (own !== seen) return [];
  return (await readdir(proc)).filter((name) => /^\d+$/.test(name)).map((pid) => `${proc}/${pid}`);
}

const contentOf = (path: string): Promise<string> => readFile(path, 'latin1').catch(() => '');

const sumOf = (fields: string, ...names: string[]): number =>
  names.reduce((sum, name) => sum + Number(new RegExp(`^${name}:\\s+(\\d+)`, 'm').exec(fields)?.[1] ?? 0), 0);

/** The kernel keeps these counts ready. They count a shared page in each process that maps it. */
async function resident(processes: string[]): Promise<{ bytes: number; threads: number }> {
  const total = { bytes: 0, threads: 0 };
  for (const folder of processes) {
    const status = await contentOf(`${folder}/status`);
    total.bytes += sumOf(status, 'RssAnon', 'RssShmem', 'VmSwap') * 1024;
    total.threads += sumOf(status, 'Threads');
  }
  return total;
}

/** Counts each page once, by dividing it among its processes. One that does not show its pages counts in full. */
async function proportional(processes: string[]): Promise<number> {
  let bytes = 0;
  for (const folder of processes) {
    const shares = await contentOf(`${folder}/smaps_rollup`);
    bytes += shares.includes('Pss_Anon:')
      ? sumOf(shares, 'Pss_Anon', 'Pss_Shmem', 'SwapPss') * 1024
      : (await resident([folder])).bytes;
  }
  return bytes;
}

/**
 * Resolves with the first limit that the command passes, or with nothing once `done` fires.
 * Resource limits would count each process alone, and by address space, which breaks sanitizers and JITs;
 * cgroups need privileges that a worker seldom has.
 */
export async function watch(
  init: number,
  folders: [string, ...string[]],
  limits: SandboxLimits,
  done: AbortSignal,
): Promise<Limit | undefined> {
  let free = await freeBytes(folders[0]);
  let headroom = limits.diskBytes;
  let nextWalk = 0;
  while (await sleep(INTERVAL_MS, true, { signal: done }).catch(() => false)) {
    const processes = await processesOf(init).catch(() => []);
    const { bytes, threads } = await resident(processes);
    if (threads >= limits.processes) return 'processes';
    const now = performance.now();
    if (bytes > limits.memoryBytes && now >= nextWalk) {
      const isOver = async (): Promise<boolean> => (await proportional(processes)) > limits.memoryBytes;
      // A process that ends during a walk leaves its share to those not yet counted, so a second walk must agree.
      if ((await isOver()) && (await isOver())) return 'memory';
      nextWalk = now + Math.min(REST_AFTER_WALK * (performance.now() - now), 5 * INTERVAL_MS);
    }

    // Walking the folders is slow, so it waits until the whole disk has lost as much as this command may still write.
    const freeNow = await freeBytes(folders[0]);
    free = Math.max(free, freeNow);
    if (free - freeNow < headroom) continue;
    headroom = limits.diskBytes - (await usedBytes(folders));
    if (headroom <= 0) return 'disk';
    free = freeNow;
  }
  return undefined;
}
