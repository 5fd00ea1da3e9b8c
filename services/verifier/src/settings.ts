import { MiB, type SandboxSettings } from '@countersign/sandbox/settings';
import type { Reviewer } from './review/reviewer-settings';

/** What a pool's operator lets steps borrow. */
export interface Lendable {
  env: Record<string, string>;
  /** Absolute paths of files or folders. */
  files: string[];
  /** Whether an assigner may give the claimant's code the network. */
  network: boolean;
}

export interface PoolSettings extends SandboxSettings {
  pool: string;
  /** The data folder. The worker keeps its files in a folder of its own there, and no step sees any of it. */
  data: string;
  lends: Lendable;
  /** Names of further variables that a repository's setup gets. */
  setupEnv: string[];
  /** `host:port` of servers that set-ups and HTTP steps must not reach. */
  ownServers: string[];
  /** Hosts, `host:port` and ranges that set-ups and makers' HTTP steps may reach, though they are not public. */
  allowHosts: string[];
  /** The size to which mirrors, and likewise the results of setups, are trimmed. */
  cacheBytes: number;
  /** The least time that a claim gets for finding the gaps that are only reported. */
  gapSeconds: number;
  /** A step that takes this long is spared the runs of tests that could tell nothing new. */
  slowSeconds: number;
  reviewer?: Reviewer;
  /** Names, for some repositories, the person's own CLI as the reviewer where the pool has none. */
  reviewersFile?: string;
}

export const DEFAULT_CACHE_BYTES = 10 * 1024 * MiB;
