import { statSync } from 'node:fs';
import { join } from 'node:path';
import { Inconclusive } from '@countersign/proof/inconclusive';
import { copyTree } from '@countersign/sandbox/disk/folders';
import type { SandboxCommand } from '@countersign/sandbox/sandbox';
import type { CleanContext } from '../clean-context';
import { cleanLog } from '../steps/log';
import { forClaims } from '../workspace/sandbox-faults';

const MAKING_SECONDS = 120;

/** A command that makes the folder `data` for a database server's `program`. */
interface Making extends Pick<SandboxCommand, 'command' | 'input' | 'env' | 'mounts' | 'signal'> {
  service: string;
  program: string;
}

/** Puts a copy of that data in a server's own folder, since making it takes ten times as long. */
export async function copyFreshData(
  { sandbox, caches }: CleanContext,
  { service, program, ...request }: Making,
  folder: string,
): Promise<void> {
  async function make(into: string): Promise<void> {
    const opened = forClaims(sandbox.openAt(sandbox.makePlace(into)));
    const { exitCode, stderr } = await opened
      .run({ ...request, timeoutSeconds: MAKING_SECONDS })
      .finally(opened.dispose);
    if (exitCode !== 0)
      throw new Inconclusive(`The service ${service} did not start. Its log:\n${cleanLog(stderr, [], 2000)}`);
  }
  const lease = await caches.lease(JSON.stringify([program, statSync(program).mtimeMs, request.input]), make);
  await copyTree(join(lease.path, 'workspace/data'), join(folder, 'data')).finally(lease.release);
}
