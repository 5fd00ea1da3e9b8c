// A checkout needs more than its commit: the commits of its submodules, and the content of its LFS files.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { limits } from '@countersign/contracts/limits';
import { orNothing, TIMELESS, UnusableClone } from '@countersign/repo/git/git';
import { readCommit } from '@countersign/repo/git/read-commit';
import { commitTree } from '@countersign/repo/git/work-tree';
import type { BundlePost } from './bundle-post';
import { inMiB, largestOf } from './file-sizes';
import { contentsOf, makeBundle } from './make-bundle';
import { CommitSender } from './send-commit';
import type { SnapshotStore } from './snapshot-store';
import { folderUrlOf, refsAt, refsOfSubmodule } from './url-refs';

interface LargeFile {
  path: string;
  oid: string;
  bytes: number;
  file: string;
}

/** Sends what verifiers lack of a commit of the work tree at `root`, and answers whether they need any bundle for it. */
export async function sendWhole(top: SnapshotStore, post: BundlePost, commit: string, root: string): Promise<boolean> {
  const needs = [await new CommitSender(top, post, (url) => refsAt(top.gitFolder, url)).send(commit)];
  const readsFolder = post.reached === folderUrlOf(top.gitFolder);

  async function sendParts(
    store: SnapshotStore,
    id: string,
    folder: string,
    refs: () => Promise<string[]>,
  ): Promise<void> {
    if (store.lfs.isUsedBy(store.gitFolder))
      needs.push(await sendLarge(store, post, await largeFilesOf(store, id, readsFolder ? undefined : await refs())));
    const listing = await store.git(['ls-tree', '-r', '-d', '-z', '--full-tree', id]);
    for (const [, innerId = '', path = ''] of listing.matchAll(/(?<=^|\0)160000 commit (\w+)\t([^\0]+)/g)) {
      if (!existsSync(join(folder, path, '.git'))) continue;
      const inner = await top.inner(join(folder, path));
      const known = await refsOfSubmodule(inner.gitFolder, readsFolder);
      if (!known || (await orNothing(inner.git(['cat-file', '-e', innerId]))) === undefined) continue;
      needs.push(await new CommitSender(inner, post, async () => known).send(innerId));
      await sendParts(inner, innerId, join(folder, path), async () => known.all);
    }
  }
  await sendParts(top, commit, root, async () => (await refsAt(top.gitFolder, post.reached)).all);
  return needs.includes(true);
}

/** The LFS files that were not pushed with the refs `pushed`. Without those, the verifier reads the repository's own store. */
async function largeFilesOf(store: SnapshotStore, commit: string, pushed?: string[]): Promise<LargeFile[]> {
  const { commits, requires } = await contentsOf(store, commit, pushed ?? ['--all']);
  if (commits.length === 0) return [];
  const [fork] = requires;
  const changed =
    fork && new Set((await store.git(['diff-tree', '-r', '-z', '--name-only', fork, commit])).split('\0'));
  const [{ pointers }, find] = await Promise.all([readCommit(store.folder, commit), store.lfs.finder(store.gitFolder)]);
  const files = [...pointers].flatMap(([path, { oid, size: bytes }]) => {
    const found = (!changed || changed.has(path)) && find(oid);
    return found && (pushed || !found.isOwn) ? { path, oid, bytes, file: found.file } : [];
  });
  return [...new Map(files.map((file) => [file.oid, file])).values()];
}

/** They travel in a commit of their own, which has each under its digest. */
async function sendLarge(store: SnapshotStore, post: BundlePost, files: LargeFile[]): Promise<boolean> {
  for (let start = 0; start < files.length; start += limits.listItems) {
    const some = files.slice(start, start + limits.listItems);
    const { held } = await post.find(some.map(({ oid }) => oid));
    const lacking = some.filter(({ oid }) => !held.includes(oid));
    if (lacking.length === 0) continue;
    const bundle =
      lacking.reduce((sum, { bytes }) => sum + bytes, 0) < limits.bundleBytes && (await pack(store, lacking));
    if (!bundle) {
      throw new UnusableClone(
        `The LFS files that the server lacks are more than the ${inMiB(limits.bundleBytes)} that a bundle may hold. ` +
          `${largestOf(lacking)} Commit them, and push them too unless the verifier reads this folder.`,
      );
    }
    await post.upload(
      bundle,
      lacking.map(({ oid }) => oid),
    );
  }
  return files.length > 0;
}

async function pack(store: SnapshotStore, files: LargeFile[]): Promise<Buffer | undefined> {
  const paths = files.map(({ file }) => `${file}\n`).join('');
  const ids = (await store.git(['hash-object', '-w', '--no-filters', '--stdin-paths'], { input: paths })).split('\n');
  const tree = await store.git(['mktree'], {
    input: files.map(({ oid }, at) => `100644 blob ${ids[at]}\t${oid}\n`).join(''),
  });
  const commit = await commitTree(store.gitFolder, tree, [], 'LFS files', { ...store.env, ...TIMELESS });
  return makeBundle(store, { commits: [commit], requires: [] });
}
