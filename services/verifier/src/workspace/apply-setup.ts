import { existsSync } from 'node:fs';
import { rename } from 'node:fs/promises';
import { join } from 'node:path';
import { moveInto } from '@countersign/sandbox/disk/confined-files';
import type { Lease } from '@countersign/sandbox/disk/folder-cache';
import { copyTree } from '@countersign/sandbox/disk/folders';
import { HOME, type Place, WORKSPACE } from '@countersign/sandbox/sandbox';

/** Where a setup puts a tool that the worker lacks. */
export const OWN_PROGRAMS = `${HOME}/.local/bin`;
const VENVS = ['.venv', 'venv'];
/** What a claim commits under these names gives way to the setup's, so that all in them was installed. */
export const INSTALLED = ['node_modules', ...VENVS];

/** Adds a setup's result to a fresh checkout, using `staging` on the way. Answers where its programs are. */
export async function applySetup(result: Lease, place: Place, staging: string): Promise<Place['path']> {
  await copyTree(result.path, staging).finally(result.release);
  const made = (name: string): boolean => existsSync(join(staging, 'workspace', name));
  const before = [...VENVS.filter(made).map((venv) => `${WORKSPACE}/${venv}/bin`), OWN_PROGRAMS];
  const after = [
    ...(made('node_modules') ? [`${WORKSPACE}/node_modules/.bin`] : []),
    `${HOME}/go/bin`,
    `${HOME}/.cargo/bin`,
    `${HOME}/.gem/bin`,
  ];
  await moveInto(join(staging, 'workspace'), place.directory, INSTALLED);
  await rename(join(staging, 'home'), place.home);
  return { before, after };
}
