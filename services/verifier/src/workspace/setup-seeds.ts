import { join, posix } from 'node:path';
import { folderInside } from '@countersign/repo/git/local-repository';
import type { Difference } from '@countersign/repo/paths/differences';
import { isAmong } from '@countersign/repo/paths/mentions';
import { isProse } from '@countersign/repo/paths/names';
import { makeFolderInside } from '@countersign/sandbox/disk/confined-files';
import { copyTree } from '@countersign/sandbox/disk/folders';
import type { Mount } from '@countersign/sandbox/sandbox';
import { makeOwned, SANDBOX_ID } from '@countersign/sandbox/user';
import { VENVS } from './apply-setup';
import { LAYER } from './heavy-folders';
import type { SetupInputs } from './setup-inputs';

// A setup that must run again starts from a seed: what an earlier run of it fetched.

const DOWNLOADS = '/countersign/downloads';

/** The installed result makes these caches needless for a step, so they lie beside it. */
export const DOWNLOAD_CACHES = {
  npm_config_cache: `${DOWNLOADS}/npm`,
  PIP_CACHE_DIR: `${DOWNLOADS}/pip`,
  UV_CACHE_DIR: `${DOWNLOADS}/uv`,
};

export const downloadsOf = (result: string): Mount => ({
  source: makeOwned(result, 'downloads'),
  target: DOWNLOADS,
  writable: true,
});

const IN_HOME = `.m2/repository .gradle/caches/modules-2 .gradle/wrapper .cargo/registry .cargo/git go/pkg/mod
  .local/share/pnpm/store .cache/yarn .yarn/berry/cache .bun/install/cache .cache/composer .nuget/packages
  .cache/pypoetry/cache .cache/pypoetry/artifacts .cache/ms-playwright`;
const FETCHED = ['downloads', ...IN_HOME.split(/\s+/).map((path) => `home/${path}`)];

/** What is taken from a seed. For other dependencies that is only what no step sees, or one could use a package that was dropped. */
const SHARES = {
  unseen: ['downloads'],
  fetched: FETCHED,
  installed: [...FETCHED, ...VENVS.map((venv) => `workspace/${venv}`)],
};
export type Share = keyof typeof SHARES;

const HOLDS_VERSION = /(?:^|\/)_*(?:init|version|about)_*\.py$/;

/**
 * Whether the seed's virtual environment holds only what a new one would. An installer brings one up to date, but it
 * removes no package, so nothing may differ that could have asked for one. `found` are the differences that matter.
 */
export function keepsPackages({ footprint, digests }: SetupInputs, found: Difference[]): boolean {
  const { read, mentions } = footprint;
  return found.every(({ path }) => {
    if (isProse(path) || digests.has(path)) return true;
    if (!path.endsWith('.py') || [...read].some((each) => each.endsWith('setup.py'))) return false;
    return HOLDS_VERSION.test(path) || !(read.has(path) || isAmong(mentions.names, posix.basename(path)));
  });
}

/** Copies what one result fetched into the next. */
export async function sow(seed: string, result: string, share: Share): Promise<void> {
  for (const path of SHARES[share]) {
    const from = (await folderInside(seed, path)) ?? (await folderInside(seed, join(LAYER, path)));
    if (!from) continue;
    await makeFolderInside(result, path, SANDBOX_ID);
    await copyTree(from, join(result, path));
  }
}
