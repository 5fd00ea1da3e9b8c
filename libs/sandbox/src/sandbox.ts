import { mkdtempSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { bubblewrap, type CommandResult, DEFERRED } from './bubblewrap';
import { readBytesInside, readInside, removeInside, writeInside } from './disk/confined-files';
import { removeSmallTree, requireFreeDisk } from './disk/folders';
import { bind } from './host-view';
import { type Mounted, mountLayers, through, unmount } from './layers';
import type { Lifeline } from './lifeline';
import { type Listeners, listenOn, type Ports } from './listeners';
import { closeLoopback, type Loopback, makeLoopback } from './loopback';
import { oomKills } from './oom-counter';
import { SandboxError } from './sandbox-error';
import type { SandboxLimits } from './settings';
import type { Toolchains } from './toolchains';
import { makeOwned, SANDBOX_ID } from './user';

/** Where the checkout and the home folder are, seen from inside. They never vary, so a cached venv stays valid. */
export const WORKSPACE = '/workspace';
export const HOME = '/home/sandbox';

export interface Mount {
  source: string;
  /** Outside WORKSPACE and HOME, where a claim's link could redirect it: `/countersign/reports`, say. */
  target: string;
  writable?: boolean;
}

/** The folders on the host that a sandbox's commands share. */
export interface Place {
  /** Shown writable at WORKSPACE, where a command starts. */
  directory: string;
  /** Shown writable at HOME. */
  home: string;
  /** Folders, as seen from inside, to search for programs before and after the operator's PATH. */
  path?: { before: string[]; after: string[] };
  /** Variables for every command. A command's own come first. */
  env?: Record<string, string>;
  /** Shown to every command. */
  mounts?: Mount[];
}

export interface SandboxCommand {
  /** Run by bash, with `pipefail`. */
  command: string;
  env?: Record<string, string>;
  /** Folders to search for programs just before the operator's PATH. */
  path?: string[];
  mounts?: Mount[];
  /** The host's network, instead of the sandbox's loopback. */
  network?: boolean;
  input?: string;
  /** It runs at a low priority. */
  niced?: boolean;
  timeoutSeconds: number;
  signal?: AbortSignal;
}

/**
 * A place and a private loopback, which its commands share, in turn or at once. Each command has its own processes,
 * limits and /tmp. The methods for files never follow a link out of the workspace.
 */
export interface Sandbox extends Place {
  /** It lies on layers by copy-on-write, so renaming a folder that one of those has fails with EXDEV. */
  isMounted: boolean;
  /** Throws SandboxError when the machine is at fault, and the signal's reason when that fires. */
  run(command: SandboxCommand): Promise<CommandResult>;
  /** Lets the worker serve commands on the loopback. The caller closes the sockets. Throws SandboxError. */
  listen(ports: Ports): Promise<Listeners>;
  write(files: Record<string, string>): Promise<void>;
  /** Undefined unless it is a regular file inside the workspace. */
  read(path: string): Promise<string | undefined>;
  /** For comparing a file with a blob, since reading it as text drops a byte order mark. */
  readBytes(path: string): Promise<Buffer | undefined>;
  remove(path: string): Promise<void>;
  /** Closes the sandbox, and ends the commands that still run in it. */
  dispose(): Promise<void>;
}

/** What all the sandboxes of one worker have in common. */
export interface Machine {
  bwrap: string;
  lifeline: Lifeline;
  limits: SandboxLimits;
  toolchains: Toolchains;
  /** bubblewrap's arguments for what is shown of the host. */
  view: string[];
  oomCounter: string;
  scratch: string;
  /** Why no command may run. */
  refusal?: string;
}

/** Opens a sandbox with `layers` mounted beneath a place that `makePlace` made. Throws SandboxError. */
export async function openMounted(
  machine: Machine,
  place: Place,
  layers: string[],
  afterwards?: () => Promise<void>,
): Promise<Sandbox> {
  let loopback: Loopback | undefined;
  try {
    loopback = await makeLoopback(machine.bwrap, machine.lifeline);
    const mounted = await mountLayers(loopback, dirname(place.directory), layers);
    return openSandbox(machine, place, afterwards, { loopback, mounted });
  } catch (cause) {
    if (loopback) closeLoopback(loopback);
    throw new SandboxError(`The sandbox failed: ${(cause as Error).message}`, { cause });
  }
}

/** `afterwards` runs when the sandbox is closed and its last command has ended. */
export function openSandbox(
  machine: Machine,
  place: Place,
  afterwards?: () => Promise<void>,
  made?: { loopback: Loopback; mounted: Mounted },
): Sandbox {
  const mounted = made?.mounted;
  const reach = (path: string): string => (mounted ? through(mounted, path) : path);
  const directory = reach(place.directory);
  const closing = new AbortController();
  const running = new Set<Promise<unknown>>();
  let loopback = made && Promise.resolve(made.loopback);
  let closed: Promise<void> | undefined;

  // The loopback waits for the first command, since some sandboxes are only read. A failure to make it is not kept.
  const sharedLoopback = (): Promise<Loopback> =>
    (loopback ??= makeLoopback(machine.bwrap, machine.lifeline).catch((error: unknown) => {
      loopback = undefined;
      throw error;
    }));

  async function close(): Promise<void> {
    closing.abort(new SandboxError('The sandbox was closed.'));
    await Promise.allSettled(running);
    if (mounted) await unmount(mounted);
    if (loopback) closeLoopback(await loopback);
    await afterwards?.();
  }

  return {
    ...place,
    directory,
    home: reach(place.home),
    isMounted: mounted !== undefined,
    run(command) {
      const signal = command.signal ? AbortSignal.any([command.signal, closing.signal]) : closing.signal;
      const result = runCommand(machine, place, sharedLoopback, { ...command, signal, mounted });
      running.add(result);
      return result.finally(() => running.delete(result));
    },
    async listen(ports) {
      if (machine.refusal) throw new SandboxError(machine.refusal);
      return sharedLoopback()
        .then((opened) => listenOn(opened, ports))
        .catch((cause: Error) => {
          throw new SandboxError(`The sandbox's network could not be opened: ${cause.message}`, { cause });
        });
    },
    async write(files) {
      for (const [path, bytes] of Object.entries(files)) await writeInside(directory, path, { bytes }, SANDBOX_ID);
    },
    read: (path) => readInside(directory, path),
    readBytes: (path) => readBytesInside(directory, path),
    remove: (path) => removeInside(directory, path),
    dispose: () => (closed ??= close()),
  };
}

const OUT_OF_MEMORY =
  'The verifier ran out of memory while the command ran, and the kernel killed a process. Its operator must give it more memory, or lower COUNTERSIGN_CONCURRENCY or COUNTERSIGN_STEP_MEMORY_MIB.';

async function runCommand(
  machine: Machine,
  place: Place,
  loopback: () => Promise<Loopback>,
  request: SandboxCommand & { signal: AbortSignal; mounted?: Mounted },
): Promise<CommandResult> {
  if (machine.refusal) throw new SandboxError(machine.refusal);
  request.signal.throwIfAborted();
  const killsBefore = oomKills(machine.oomCounter) ?? Infinity;
  const kernelKilled = (): boolean => (oomKills(machine.oomCounter) ?? 0) > killsBefore;
  const own = mkdtempSync(join(machine.scratch, 'run-'));
  try {
    const writable = (request.mounts ?? []).filter((mount) => mount.writable).map((mount) => mount.source);
    const result = await bubblewrap({
      ...request,
      ...machine,
      loopback: await loopback(),
      options: optionsFor(machine, place, request, own),
      folders: [own, place.directory, place.home, ...writable],
      timeoutMs: request.timeoutSeconds * 1000,
    });
    if (result.exceeded) return result;
    // The exit code does not say whether the victim was here: a runner outlives its worker, and `! grep` passes.
    if (kernelKilled()) throw new SandboxError(OUT_OF_MEMORY);
    if (result.exitCode !== 0) await requireFreeDisk(own, result.stdout + result.stderr);
    return result;
  } catch (cause) {
    request.signal.throwIfAborted();
    if (cause instanceof SandboxError) throw cause;
    throw new SandboxError(kernelKilled() ? OUT_OF_MEMORY : `The sandbox failed: ${(cause as Error).message}`, {
      cause,
    });
  } finally {
    await removeSmallTree(own);
  }
}

function optionsFor({ view, toolchains }: Machine, place: Place, request: SandboxCommand, own: string): string[] {
  const { before = [], after = [] } = place.path ?? {};
  const PATH = [...before, ...(request.path ?? []), toolchains.env.PATH, ...after].join(':');
  const env = {
    LANG: 'C.UTF-8',
    ...toolchains.env,
    PATH,
    HOME,
    USER: 'sandbox',
    SHELL: '/bin/bash',
    CI: 'true',
    NO_COLOR: '1',
  };
  const given = Object.entries({ ...place.env, ...request.env }).map(
    ([name, value]) => [DEFERRED + name, value] as const,
  );
  const mounts = [...(place.mounts ?? []), ...(request.mounts ?? [])];
  return [
    ...['--proc', '/proc', '--dev', '/dev', '--bind', makeOwned(own, 'shm'), '/dev/shm'],
    ...['--bind', makeOwned(own, 'tmp'), '/tmp', '--bind', place.directory, WORKSPACE],
    ...bind('--bind', place.home, HOME),
    ...view,
    ...mounts.flatMap(({ source, target, writable }) => bind(writable ? '--bind' : '--ro-bind', source, target)),
    ...['--remount-ro', '/dev', '--remount-ro', '/', '--chdir', WORKSPACE],
    ...[...Object.entries(env), ...given].flatMap(([name, value]) => ['--setenv', name, value]),
  ];
}
