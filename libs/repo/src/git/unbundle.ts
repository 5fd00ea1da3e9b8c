import { readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { git } from './git';

/** Old histories have these slips, and none of them can harm a checkout. */
const HARMLESS = [
  'badDate badDateOverflow badEmail badFilemode badName badTimezone missingEmail missingNameBeforeEmail',
  'missingSpaceBeforeDate missingSpaceBeforeEmail nulInCommit zeroPaddedDate zeroPaddedFilemode',
].flatMap((line) => line.split(' ').map((slip) => `${slip}=ignore`));

/** A few bytes of a pack can unfold to any size, and git ends when it would need more than this at once. */
const GIT_ALLOC_LIMIT = '512m';

/**
 * Adds the pack of a bundle to a bare repository, provided that each object is well formed and all that it names is
 * there. `git fetch` would check neither for a bundle. Nothing else may write in the repository meanwhile.
 */
export async function addPack(directory: string, pack: Buffer, signal: AbortSignal): Promise<void> {
  const args = ['index-pack', '--stdin', '--fix-thin', `--strict=${HARMLESS.join(',')}`];
  try {
    await git(args, { env: { GIT_DIR: directory, GIT_ALLOC_LIMIT }, input: pack, signal });
  } catch (error) {
    const packs = join(directory, 'objects/pack');
    for (const name of await readdir(packs)) if (name.startsWith('tmp_')) await rm(join(packs, name), { force: true });
    throw error;
  }
}
