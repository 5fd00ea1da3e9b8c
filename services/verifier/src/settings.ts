import type { Reviewer } from './review/reviewer-settings';

export const MiB = 1024 * 1024;
const GiB = 1024 * MiB;

/** What one sandboxed command may use before it is ended. */
export interface SandboxLimits {
  memoryBytes: number;
  /** Processes and threads together. */
  processes: number;
  diskBytes: number;
  outputBytes: number;
}

export const DEFAULT_LIMITS: SandboxLimits = {
  memoryBytes: 4 * GiB,
  processes: 1024,
  diskBytes: 10 * GiB,
  outputBytes: 16 * MiB,
};

/** What a pool's operator lets steps borrow. */
export interface Lendable {
  env: Record<string, string>;
  /** Absolute paths of files or folders. */
  files: string[];
  /** Whether an assigner may give the claimant's code the network. */
  network: boolean;
}

export interface PoolSettings {
  pool: string;
  /** The data folder. The worker keeps its files in a folder of its own there, and no step sees any of it. */
  data: string;
  bwrap: string;
  /** The operator's environment, where toolchains and registries are found. Steps do not inherit it. */
  environment: NodeJS.ProcessEnv;
  /** Folders to show read-only besides the toolchains on PATH. */
  toolchains: string[];
  /** Paths that no step may see, even where they lie inside a toolchain. */
  hidden: string[];
  lends: Lendable;
  /** Names of further variables that a repository's setup gets. */
  setupEnv: string[];
  /** `host:port` of servers that HTTP steps must not reach. */
  ownServers: string[];
  limits: SandboxLimits;
  /** The size to which mirrors, and likewise the results of setups, are trimmed. */
  cacheBytes: number;
  reviewer?: Reviewer;
}

export const DEFAULT_CACHE_BYTES = 10 * GiB;
