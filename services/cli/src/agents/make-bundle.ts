import { limits } from '@countersign/contracts/limits';
import { writeBundleHeader } from '@countersign/repo/git/bundle-header';
import { GitError, UnusableClone } from '@countersign/repo/git/git';
import { inMiB, largestOf } from './file-sizes';
import type { SnapshotStore } from './snapshot-store';

/** `--shallow` has git leave out the files of every prerequisite, and not only of those that are ancestors. */
const PACK =
  '-c core.bigFileThreshold=4m pack-objects --quiet --stdout --revs --thin --shallow --delta-base-offset --no-use-bitmap-index'.split(
    ' ',
  );

export interface Contents {
  /** Newest first. */
  commits: string[];
  requires: string[];
}

const revisionsOf = ({ commits: [tip], requires }: Contents): string =>
  [tip, ...requires.map((id) => `^${id}`), ''].join('\n');

/** The commits that lead to `commit` and that neither `held` nor the rev-list options `refs` lead to. */
export async function contentsOf(
  store: SnapshotStore,
  commit: string,
  refs: string[],
  held: string[] = [],
): Promise<Contents> {
  const input = [commit, ...held.map((id) => `^${id}`), ''].join('\n');
  const listing = await store.git(['rev-list', '--boundary', '--topo-order', '--stdin', '--not', ...refs], { input });
  return { commits: listing.match(/^\w+/gm) ?? [], requires: listing.match(/(?<=^-)\w+/gm) ?? [] };
}

/** Undefined once it passes the limit, at which git is ended. */
export async function makeBundle(store: SnapshotStore, contents: Contents): Promise<Buffer | undefined> {
  const header = writeBundleHeader(contents.commits[0] as string, contents.requires);
  try {
    const pack = await store.gitBytes(PACK, {
      input: revisionsOf(contents),
      maxBytes: limits.bundleBytes - header.length,
    });
    return Buffer.concat([header, pack]);
  } catch (error) {
    if (error instanceof GitError && error.cause instanceof RangeError) return undefined;
    throw error;
  }
}

export async function tooLarge(store: SnapshotStore, contents: Contents): Promise<UnusableClone> {
  const input = await store.git(['rev-list', '--objects', '--stdin'], { input: revisionsOf(contents) });
  const sizes = await store.git(['cat-file', '--batch-check=%(objecttype) %(objectsize) %(rest)'], { input });
  const files = [...sizes.matchAll(/^blob (\d+) (.+)/gm)].map(([, bytes, path = '']) => ({
    path,
    bytes: Number(bytes),
  }));
  return new UnusableClone(
    `What the server lacks is more than the ${inMiB(limits.bundleBytes)} that a bundle may hold. ${largestOf(files)} ` +
      'Have git ignore such files, or push them to the remote that the verifier fetches from.',
  );
}
