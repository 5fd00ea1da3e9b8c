import { mkdirSync, mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { writeInside } from './disk/confined-files';
import { removeTree } from './disk/folders';
import { type Machine, openMounted } from './sandbox';
import { makeOwned, SANDBOX_ID } from './user';

const COMMAND = [
  // Some file systems take the mount, and then fail to copy a file up or to hide a folder that was removed.
  'echo changed >>old/file && rm -r old && mkdir old && [[ ! -e old/file ]]',
  'echo text >own && touch -a -d @0 own && cat own >copy',
  '(($(stat -c %X own)))',
].join(' && ');

/** Whether layers can be mounted on this machine, and then behave as a copy does, times of access included. */
export async function mountsLayers(machine: Machine): Promise<boolean> {
  const folder = mkdtempSync(join(machine.scratch, 'layers-'));
  try {
    const [layer, top] = [join(folder, 'layer'), join(folder, 'top')];
    for (const each of [layer, top]) mkdirSync(each);
    await writeInside(layer, 'workspace/old/file', { bytes: '' }, SANDBOX_ID);
    const place = { directory: makeOwned(top, 'workspace'), home: makeOwned(top, 'home') };
    const sandbox = await openMounted(machine, place, [layer]);
    const { exitCode } = await sandbox.run({ command: COMMAND, timeoutSeconds: 60 }).finally(sandbox.dispose);
    return exitCode === 0;
  } catch {
    return false;
  } finally {
    await removeTree(folder);
  }
}
