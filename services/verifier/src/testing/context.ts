import { mkdtemp } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { DispatchedStep } from '@countersign/contracts/run';
import { findBubblewrap } from '@countersign/local/programs';
import { type CleanContext, openCleanContext } from '../clean-context';
import { removeTree } from '@countersign/sandbox/disk/folders';
import { DEFAULT_LIMITS } from '@countersign/sandbox/settings';
import { DEFAULT_CACHE_BYTES, type PoolSettings } from '../settings';
import { makeRepository, type Files, type TestRepository } from './repository';

export interface TestContext extends CleanContext {
  /** A temp folder that `close` removes. */
  folder: string;
  /** A real repository in that folder, whose first commit holds `files`. */
  repository(files: Files): Promise<TestRepository>;
}

export const tempFolder = () => mkdtemp(join(tmpdir(), 'countersign-verifier-'));

/** A clean context over a temp folder, with a real sandbox. Call `close` after the tests. */
export async function testContext(settings: Partial<PoolSettings> = {}): Promise<TestContext> {
  const folder = await tempFolder();
  const context = await openCleanContext({
    pool: 'default',
    data: join(folder, 'data'),
    bwrap: await findBubblewrap(),
    environment: process.env,
    toolchains: [],
    hidden: [],
    lends: { env: {}, files: [], network: false },
    setupEnv: [],
    ownServers: [],
    allowHosts: [],
    limits: DEFAULT_LIMITS,
    cacheBytes: DEFAULT_CACHE_BYTES,
    gapSeconds: 0,
    slowSeconds: Number(process.env.COUNTERSIGN_SLOW_SECONDS ?? Infinity),
    ...settings,
  });
  return {
    ...context,
    folder,
    repository: async (files) => makeRepository(await mkdtemp(join(folder, 'repository ')), files),
    close: () => context.close().finally(() => removeTree(folder)),
  };
}

/** An assigner's command step, unless `fields` say otherwise. */
export const step = (command: string, fields: Partial<DispatchedStep> = {}): DispatchedStep => ({
  type: 'command',
  name: 'check',
  by_maker: false,
  command,
  ...fields,
});
