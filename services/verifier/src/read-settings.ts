import { availableParallelism, homedir } from 'node:os';
import { isAbsolute, join, resolve } from 'node:path';
import { Slug } from '@countersign/contracts/scalars';
import { defaultDataFolder } from '@countersign/local/folders';
import { commaList, readSettings } from '@countersign/runtime/settings';
import { z } from 'zod';
import { parseHost } from './network/hosts';
import { REVIEW_SECONDS, reviewerFrom } from './review/reviewer-settings';
import { DEFAULT_LIMITS, MiB } from '@countersign/sandbox/settings';
import { DEFAULT_CACHE_BYTES, type PoolSettings } from './settings';
import type { WorkerSettings } from './worker/jobs';

const NATS_PORT = 4222;

const count = (usual: number): z.ZodDefault<z.ZodCoercedNumber> => z.coerce.number().int().positive().default(usual);
const mebibytes = (usualBytes: number): z.ZodType<number> =>
  count(usualBytes / MiB).transform((amount) => amount * MiB);
const paths = commaList.pipe(
  z.array(
    z
      .string()
      .transform((path) => path.replace(/^~(?=\/)/, homeFolder() ?? '~'))
      .refine(isAbsolute, 'must be absolute paths')
      .transform((path) => resolve(path)),
  ),
);
const hosts = commaList.pipe(
  z.array(
    z.string().refine(parseHost, {
      error: ({ input }) => `must list hosts, host:port or ranges such as 10.0.0.0/8, and ${String(input)} is none`,
    }),
  ),
);

/** A container may run under an id that has no home. */
function homeFolder(): string | undefined {
  try {
    return homedir();
  } catch {
    return undefined;
  }
}

/** A worker's settings, from its environment. docs/verifiers.md and docs/runners.md describe each. */
export function readVerifierSettings(): PoolSettings & WorkerSettings {
  const given = readSettings({
    NATS_URL: commaList.pipe(z.array(z.url()).min(1)),
    COUNTERSIGN_HTTP_CONCURRENCY: count(512),
    COUNTERSIGN_DRAIN_SECONDS: z.coerce.number().min(0).max(86_400).default(5),
  });
  const natsServers = given.NATS_URL.map((url) => new URL(url)).map(
    (url) => `${url.hostname}:${url.port || NATS_PORT}`,
  );
  const pool = readPoolSettings();
  return {
    ...pool,
    ownServers: [...pool.ownServers, ...natsServers],
    concurrency: readConcurrency(),
    httpConcurrency: given.COUNTERSIGN_HTTP_CONCURRENCY,
    drainSeconds: given.COUNTERSIGN_DRAIN_SECONDS,
  };
}

export const readConcurrency = (): number =>
  readSettings({ COUNTERSIGN_CONCURRENCY: count(Math.max(2, availableParallelism())) }).COUNTERSIGN_CONCURRENCY;

/** Those settings that checking a claim takes, with or without a server. */
export function readPoolSettings(): PoolSettings {
  const home = homeFolder();
  const given = readSettings({
    COUNTERSIGN_POOL: Slug.default('default'),
    COUNTERSIGN_DATA: home ? z.string().default(join(defaultDataFolder(), 'verifier')) : z.string(),
    COUNTERSIGN_BWRAP: z.string().default('bwrap'),
    COUNTERSIGN_OWN_SERVERS: commaList.pipe(z.array(z.string().regex(/^[^/]+:\d+$/, 'must be a list of host:port'))),
    COUNTERSIGN_ALLOW_HOSTS: hosts,
    COUNTERSIGN_LEND_ENV: commaList,
    COUNTERSIGN_LEND_FILES: paths,
    COUNTERSIGN_LEND_NETWORK: z.stringbool().default(false),
    COUNTERSIGN_SETUP_ENV: commaList,
    COUNTERSIGN_TOOLCHAINS: paths,
    COUNTERSIGN_HIDE: paths,
    COUNTERSIGN_STEP_MEMORY_MIB: mebibytes(DEFAULT_LIMITS.memoryBytes),
    COUNTERSIGN_STEP_DISK_MIB: mebibytes(DEFAULT_LIMITS.diskBytes),
    COUNTERSIGN_STEP_OUTPUT_MIB: mebibytes(DEFAULT_LIMITS.outputBytes),
    COUNTERSIGN_STEP_PROCESSES: count(DEFAULT_LIMITS.processes),
    COUNTERSIGN_CACHE_MIB: mebibytes(DEFAULT_CACHE_BYTES),
    COUNTERSIGN_GAP_SECONDS: z.coerce.number().min(0).max(3600).default(2.5),
    COUNTERSIGN_SLOW_SECONDS: z.coerce.number().min(0).default(3),
    COUNTERSIGN_REVIEWER: Slug.optional(),
    COUNTERSIGN_REVIEWER_ARGS: z.string().optional(),
    COUNTERSIGN_REVIEWER_COMMAND: z.string().optional(),
    COUNTERSIGN_REVIEWER_ENV: commaList,
    COUNTERSIGN_REVIEWER_FILES: paths,
    COUNTERSIGN_REVIEWER_SECONDS: count(REVIEW_SECONDS),
    COUNTERSIGN_REVIEWERS_FILE: z.string().optional(),
  });
  const unset = given.COUNTERSIGN_LEND_ENV.find((name) => process.env[name] === undefined);
  if (unset !== undefined) throw new Error(`COUNTERSIGN_LEND_ENV lists ${unset}, which is not set`);

  return {
    pool: given.COUNTERSIGN_POOL,
    data: resolve(given.COUNTERSIGN_DATA),
    bwrap: given.COUNTERSIGN_BWRAP,
    environment: { ...process.env, HOME: home },
    toolchains: given.COUNTERSIGN_TOOLCHAINS,
    hidden: [...given.COUNTERSIGN_HIDE, ...given.COUNTERSIGN_REVIEWER_FILES, ...(home ? [defaultDataFolder()] : [])],
    lends: {
      env: Object.fromEntries(given.COUNTERSIGN_LEND_ENV.map((name) => [name, process.env[name] ?? ''])),
      files: given.COUNTERSIGN_LEND_FILES,
      network: given.COUNTERSIGN_LEND_NETWORK,
    },
    gapSeconds: given.COUNTERSIGN_GAP_SECONDS,
    slowSeconds: given.COUNTERSIGN_SLOW_SECONDS,
    setupEnv: given.COUNTERSIGN_SETUP_ENV,
    ownServers: given.COUNTERSIGN_OWN_SERVERS,
    allowHosts: given.COUNTERSIGN_ALLOW_HOSTS,
    limits: {
      memoryBytes: given.COUNTERSIGN_STEP_MEMORY_MIB,
      diskBytes: given.COUNTERSIGN_STEP_DISK_MIB,
      outputBytes: given.COUNTERSIGN_STEP_OUTPUT_MIB,
      processes: given.COUNTERSIGN_STEP_PROCESSES,
    },
    cacheBytes: given.COUNTERSIGN_CACHE_MIB,
    reviewersFile: given.COUNTERSIGN_REVIEWERS_FILE,
    reviewer: reviewerFrom(
      {
        name: given.COUNTERSIGN_REVIEWER,
        args: given.COUNTERSIGN_REVIEWER_ARGS,
        command: given.COUNTERSIGN_REVIEWER_COMMAND,
        env: given.COUNTERSIGN_REVIEWER_ENV,
        files: given.COUNTERSIGN_REVIEWER_FILES,
        seconds: given.COUNTERSIGN_REVIEWER_SECONDS,
      },
      process.env,
    ),
  };
}
