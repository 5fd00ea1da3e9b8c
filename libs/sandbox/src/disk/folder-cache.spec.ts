import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { MiB } from '../settings';
import { tempFolder } from '../testing/host';
import { FolderCache } from './folder-cache';
import { removeTree } from './folders';

let root: string;
beforeEach(() => mkdirSync(join((root = tempFolder()), 'scratch')));
afterEach(() => removeTree(root));

const open = () => FolderCache.open(join(root, 'cache'), join(root, 'scratch'), 2.5 * MiB);
const oneMiB = (folder: string) => writeFile(join(folder, 'file'), randomBytes(MiB));

it('builds once for concurrent callers, and again neither later nor after a restart', async () => {
  const [cache, build] = [await open(), vi.fn(oneMiB)];
  const [one, two] = await Promise.all([cache.lease('key', build), cache.lease('key', build)]);
  expect([two.path, (await (await open()).lease('key', build)).path]).toEqual([one.path, one.path]);
  expect(build).toHaveBeenCalledOnce();
});

it("keeps nothing of a failed build, and does not pass one caller's failure to another", async () => {
  const cache = await open();
  const [failed, waiting] = [
    cache.lease('key', () => Promise.reject(new Error('aborted'))),
    cache.lease('key', oneMiB),
  ];
  await expect(failed).rejects.toThrow('aborted');
  expect(readdirSync((await waiting).path)).toEqual(['file']);
  expect(readdirSync(join(root, 'scratch'))).toEqual([]);
});

it('evicts the least recently used folder that is not in use', async () => {
  const cache = await open();
  const use = async (key: string) => {
    const { path, release } = await cache.lease(key, oneMiB);
    await release();
    return path;
  };
  const paths = [(await cache.lease('held', oneMiB)).path, await use('old'), await use('new')];
  expect(paths.map((path) => existsSync(path))).toEqual([true, false, true]);
  expect([cache.has('new'), cache.has('old')]).toEqual([true, false]);
});
