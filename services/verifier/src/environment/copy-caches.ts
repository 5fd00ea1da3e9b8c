import { lchown, link, lstat, lutimes, mkdir, readdir, readFile, rm, rmdir } from 'node:fs/promises';
import { join } from 'node:path';
import { HOME, type Sandbox, WORKSPACE } from '@countersign/sandbox/sandbox';
import { SANDBOX_ID } from '@countersign/sandbox/user';
import { FRESH_MS } from '../workspace/setups';
import type { CacheKind } from './cache-kinds';

export interface Copying {
  kinds: CacheKind[];
  /** What was written before this time is the set-up's, or is in `earlier`. */
  since: number;
  /** By the name of a kind, the layer that has what the checkout found there. */
  earlier: Map<string, string>;
  /** The week for which the cache is kept. */
  week: number;
}

const KEPT = '/countersign/cache';
const COPY_SECONDS = 600;
const NOTHING_NEW = 3;

/** Older than any file of a checkout, even one that a cached set-up gave, or later than the cache will be used. */
const dateOf = ({ isDatedAhead }: CacheKind, week: number): number =>
  ((week + (isDatedAhead ? 2 : -2)) * FRESH_MS) / 1000;

/** Linking a file of a layer moves its time of change, so those are known by their date. */
function scriptFor({ kinds, since, week }: Copying): string {
  const parts = kinds.map((kind) => {
    const [kept, date] = [`${KEPT}/${kind.name}`, dateOf(kind, week)];
    return `new='-newerct @${since / 1000} ( -newermt @${date} -o ! -newermt @${date - 1} )' roots=() found=()
      ${kind.roots}
      for root in "\${roots[@]}"; do [[ ! -e $root ]] || found+=("$root"); done
      if [[ $found ]]; then
        find "\${found[@]}" ${kind.only ?? ''} \\( ! \\( $new \\) -fprint0 ${kept}.same -o -type d -fprint0 folders -o -type f,l -fprint0 files \\)
        mkdir ${kept}
        [[ ! -s files ]] || code=0
        xargs -0r cp -a --reflink=auto --parents -t ${kept} <files
        (cd ${kept}; xargs -0r mkdir -p </tmp/folders; ${kind.afterwards ?? ':'})
        find ${kept} -type d ! -perm -700 -exec chmod u+rwx {} +
        find ${kept} -exec touch -h -d @${date} {} +
      fi`;
  });
  const start = `set -e; shopt -s nullglob; PATH=/usr/bin:/bin; cd /tmp; code=${NOTHING_NEW}`;
  return [start, `ln -s ${WORKSPACE} workspace; ln -s ${HOME} home`, ...parts, 'exit $code'].join('\n');
}

/**
 * Fills `folder` with a layer for each kind that the checkout has, and answers their names, or nothing if it has nothing
 * new. New files are copied in the sandbox, where no link leads anywhere else. The others are shared with `earlier`.
 */
export async function copyCaches(checkout: Sandbox, folder: string, copying: Copying): Promise<string[] | undefined> {
  const mounts = [{ source: folder, target: KEPT, writable: true }];
  const { exitCode, stderr } = await checkout.run({
    command: scriptFor(copying),
    mounts,
    timeoutSeconds: COPY_SECONDS,
  });
  if (exitCode === NOTHING_NEW) return undefined;
  if (exitCode !== 0) throw new Error(`The build caches could not be copied (exit code ${exitCode}). ${stderr}`);
  const names = (await readdir(folder)).filter((name) => !name.endsWith('.same'));
  for (const name of names) {
    const [list, earlier] = [join(folder, `${name}.same`), copying.earlier.get(name)];
    if (earlier) await share(earlier, join(folder, name), '', new Set((await readFile(list, 'utf8')).split('\0')));
    await rm(list);
  }
  return names;
}

/** Links into `to` the `wanted` files that `from` has in `folder`. It follows no link on either side. */
async function share(from: string, to: string, folder: string, wanted: Set<string>): Promise<void> {
  const entries = await readdir(join(from, folder), { withFileTypes: true });
  const pathOf = ({ name }: { name: string }): string => join(folder, name);
  const files = entries.filter((entry) => !entry.isDirectory()).map(pathOf);
  await Promise.all(files.map((path) => wanted.has(path) && link(join(from, path), join(to, path)).catch(unlessThere)));
  for (const path of entries.filter((entry) => entry.isDirectory()).map(pathOf)) {
    const [target, { mtime }] = [join(to, path), await lstat(join(from, path))];
    const found = await lstat(target).catch(() => undefined);
    if (found && !found.isDirectory()) continue;
    if (!found) await mkdir(target);
    if (!found && SANDBOX_ID !== undefined) await lchown(target, SANDBOX_ID, SANDBOX_ID);
    await share(from, to, path, wanted);
    await lutimes(target, mtime, mtime);
    // This fails unless nothing in it is wanted either.
    if (!found && !wanted.has(path)) await rmdir(target).catch(() => {});
  }
}

function unlessThere(error: NodeJS.ErrnoException): void {
  if (error.code !== 'EEXIST') throw error;
}
