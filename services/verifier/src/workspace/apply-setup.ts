import { existsSync } from 'node:fs';
import { lstat, mkdtemp, readFile, rename } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { folderInside } from '@countersign/repo/git/local-repository';
import { moveInto } from '@countersign/sandbox/disk/confined-files';
import { copyInto } from '@countersign/sandbox/disk/folders';
import { HOME, type Place, WORKSPACE } from '@countersign/sandbox/sandbox';
import { HEAVY, LAYER } from './heavy-folders';

/** Where a setup puts a tool that the worker lacks. */
export const OWN_PROGRAMS = `${HOME}/.local/bin`;
export const VENVS = ['.venv', 'venv'];
/** What a claim commits under these names gives way to the setup's, so that all in them was installed. */
export const INSTALLED = ['node_modules', ...VENVS];

/** What a checkout needs to be opened with. */
export interface Applied {
  /** Where the setup's programs are. */
  path: Place['path'];
  layers: string[];
}

/** Copies the light part of a setup's `result` into a fresh place, using `staging` on the way. */
export async function applySetup(result: string, place: Place, staging: string): Promise<Applied> {
  const [top, layer] = [dirname(place.directory), join(result, LAYER)];
  const made = (name: string): boolean => [result, layer].some((each) => existsSync(join(each, 'workspace', name)));
  const before = [...VENVS.filter(made).map((venv) => `${WORKSPACE}/${venv}/bin`), OWN_PROGRAMS];
  const after = [
    ...(made('node_modules') ? [`${WORKSPACE}/node_modules/.bin`] : []),
    `${HOME}/go/bin`,
    `${HOME}/.cargo/bin`,
    `${HOME}/.gem/bin`,
  ];
  async function copyOver(from: string): Promise<void> {
    const parts = ['workspace', 'home'].map((name) => join(from, name)).filter((path) => existsSync(path));
    const copy = await mkdtemp(staging);
    await copyInto(parts, copy);
    if (existsSync(join(copy, 'home'))) await rename(join(copy, 'home'), place.home);
    await moveInto(copy, top, INSTALLED);
  }
  await copyOver(result);

  const heavy = JSON.parse(await readFile(join(result, HEAVY), 'utf8').catch(() => '[]')) as string[];
  // What the commit has in the place of a heavy folder would hide the setup's, and must give way to it.
  const isFree = async (path: string): Promise<boolean> =>
    path === 'home' ||
    ((await folderInside(top, dirname(path))) !== undefined && !(await lstat(join(top, path)).catch(() => false)));
  const isClear = (await Promise.all(heavy.map(isFree))).every(Boolean);
  if (!isClear) await copyOver(layer);
  return { path: { before, after }, layers: isClear && heavy.length > 0 ? [layer] : [] };
}
