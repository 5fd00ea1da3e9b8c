import type { Observation } from '@countersign/proof/report';

/** What a probe can do from inside the sandbox. Paths that it reports are relative to the checkout. */
export interface ProbeKit {
  /** The name of this run's canary. It is random, so that no code can be written to expect it. */
  canary: string;
  /** The checkout's files that the runner's `canaryFiles` matches, as absolute paths. */
  files: string[];
  /** The folder that holds the runner's own `files`. */
  folder: string;
  fs: typeof import('node:fs');
  load: NodeJS.Require;
  relative(path: string): string;
  observe(observation: Observation): void;
  /** Adds text to a file, or makes the file, until this process exits: a linter later in the command never sees it. */
  plant(path: string, text: string): void;
  /** Hides the probes from child processes, so that a test which starts a runner of its own reports nothing. */
  enter(): void;
  /** A canary's body: it throws, unless an assertion of Node's or Chai's lets a falsehood through. */
  failEveryAssert: () => void;
  /** Runs a program, and hands over its output and errors line by line. Resolves to its exit code. */
  spawn(command: string[], onLine: (line: string) => void): Promise<number>;
}

/**
 * How to get per-test results out of one test runner without changing the command that starts it.
 *
 * `preloads` and `wrap` are sent into the sandbox as source text, so they may use their arguments and Node's globals
 * and nothing else: no import, and no other name from their file.
 */
export interface Runner {
  name: string;
  /** The words that start it on a command line. */
  startedBy?: RegExp;
  /** For a JavaScript runner: what its tests import, and its command for a step's paths given the `test` script. */
  javascript?: { module: string; command(paths: string, script: string): string };
  /** The files that may carry a canary. */
  canaryFiles?: RegExp;
  /** These run first in every Node process that the command starts. */
  preloads?: ((kit: ProbeKit) => void)[];
  /** Runs in place of `PROGRAM test ARGS`, and resolves to the exit code. */
  wrap?: { program: string; test: (kit: ProbeKit, args: string[]) => Promise<number> };
  /** Files for the probe's folder. */
  files?: Record<string, string>;
  /** Shell that runs before the step's command, given that folder. */
  prelude?: (folder: string) => string;
  /** Shell that runs whenever one of these programs is started from PATH. It may change the arguments. */
  shim?: { programs: string[]; script: (folder: string) => string };
}
