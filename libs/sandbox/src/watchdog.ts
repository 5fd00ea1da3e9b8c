import { readdir, readFile, readlink } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { freeBytes, usedBytes } from './disk/folders';
import type { SandboxLimits } from './settings';

export type Limit = 'memory' | 'processes' | 'disk' | 'output';

const INTERVAL_MS = 200;

/** Reads the sandbox's own /proc, which lists its processes and no others. */
async function usage(init: number): Promise<{ bytes: number; threads: number }> {
  const proc = `/proc/${init}/root/proc`;
  const total = { bytes: 0, threads: 0 };
  // Until bubblewrap has moved into the new root, this is still the host's /proc.
  const [own, seen] = await Promise.all([`/proc/${init}`, `${proc}/1`].map((path) => readlink(`${path}/ns/pid`)));
  if (own !== seen) return total;
  const pids = (await readdir(proc)).filter((name) => /^\d+$/.test(name));
  for (const pid of pids) {
    const status = await readFile(`${proc}/${pid}/status`, 'latin1').catch(() => '');
    const field = (name: string): number => Number(new RegExp(`^${name}:\\s+(\\d+)`, 'm').exec(status)?.[1] ?? 0);
    total.bytes += (field('RssAnon') + field('RssShmem') + field('VmSwap')) * 1024;
    total.threads += field('Threads');
  }
  return total;
}

/**
 * Resolves with the first limit that the sandbox passes, or with nothing once `done` fires.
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
  while (await sleep(INTERVAL_MS, true, { signal: done }).catch(() => false)) {
    const used = await usage(init).catch(() => undefined);
    if (used && used.bytes > limits.memoryBytes) return 'memory';
    if (used && used.threads >= limits.processes) return 'processes';

    // Walking the folders is slow, so it waits until the whole disk has lost as much as this sandbox may still write.
    const freeNow = await freeBytes(folders[0]);
    free = Math.max(free, freeNow);
    if (free - freeNow < headroom) continue;
    headroom = limits.diskBytes - (await usedBytes(folders));
    if (headroom <= 0) return 'disk';
    free = freeNow;
  }
  return undefined;
}
