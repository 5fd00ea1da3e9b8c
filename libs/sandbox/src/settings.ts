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

export interface SandboxSettings {
  bwrap: string;
  /** The operator's environment, where toolchains and registries are found. Commands do not inherit it. */
  environment: NodeJS.ProcessEnv;
  /** Folders to show read-only besides the toolchains on PATH. */
  toolchains: string[];
  /** Paths that no command may see, even where they lie inside a toolchain. */
  hidden: string[];
  limits: SandboxLimits;
  /** The file in which the kernel counts what it kills for lack of memory. By default, that of the worker's cgroup. */
  oomCounter?: string;
}
