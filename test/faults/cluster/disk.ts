import { spawnSync } from 'node:child_process';
import { mkdirSync, rmSync, statfsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { run } from '@countersign/local/run';
import type { Member } from './member';

const MiB = 1024 * 1024;
/** A tmpfs takes only the memory that its files need. NATS wants room for the most that its streams may hold. */
const ROOMY = 'size=8g';
const PRIVATE = 'FAULTS_HAVE_PRIVATE_MOUNTS';

export const hasPrivateMounts = process.env[PRIVATE] === 'true';

/** Where this user may mount, runs this program again in a mount namespace, so that no mount can outlive it. */
export function enterPrivateMounts(): void {
  if (hasPrivateMounts || spawnSync('unshare', ['--mount', 'true']).status !== 0) return;
  const again = [process.execPath, ...process.execArgv, ...process.argv.slice(1)];
  const env = { ...process.env, [PRIVATE]: 'true' };
  const command = ['--mount', 'setpriv', '--pdeathsig=SIGTERM', ...again];
  process.exit(spawnSync('unshare', command, { env, stdio: 'inherit' }).status ?? 1);
}

/**
 * A member's data folder. With private mounts it is a tmpfs, and a write to the full one fails with ENOSPC.
 * Without them the member's limit on file size drops to nothing, and its writes fail with EFBIG.
 */
export class Disk {
  constructor(readonly folder: string) {}

  async mount(): Promise<this> {
    mkdirSync(this.folder, { recursive: true });
    if (hasPrivateMounts) await run('mount', ['-t', 'tmpfs', '-o', ROOMY, 'tmpfs', this.folder]);
    return this;
  }

  async fill(member: Member): Promise<void> {
    if (!hasPrivateMounts) return limitFileSize(member, '0');
    const { blocks, bfree, bsize } = statfsSync(this.folder);
    // Postgres may add a 16 MiB segment before the new size is set.
    await run('mount', ['-o', `remount,size=${(blocks - bfree) * bsize + 24 * MiB}`, this.folder]);
    try {
      for (;;) writeFileSync(join(this.folder, 'ballast'), Buffer.alloc(MiB), { flag: 'a' });
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ENOSPC') throw error;
    }
  }

  async free(member: Member): Promise<void> {
    if (!hasPrivateMounts) return limitFileSize(member, 'unlimited');
    await run('mount', ['-o', `remount,${ROOMY}`, this.folder]);
    rmSync(join(this.folder, 'ballast'));
  }

  async unmount(): Promise<void> {
    if (hasPrivateMounts) await run('umount', ['--lazy', this.folder]);
  }
}

async function limitFileSize({ pids }: Member, limit: string): Promise<void> {
  // A child may have ended since it was listed.
  await Promise.allSettled(pids.map((pid) => run('prlimit', [`--pid=${pid}`, `--fsize=${limit}:`])));
}
