import { chmodSync, chownSync, mkdirSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readInside, writeInside } from './disk/confined-files';
import { chownTree, removeSmallTree, requireFreeDisk } from './disk/folders';
import { Inconclusive } from '@countersign/proof/inconclusive';
import type { SandboxSettings, SandboxLimits } from './settings';
import { bubblewrap, type CommandResult, SANDBOX_ID } from './bubblewrap';
import { bind, hostView } from './host-view';
import { Lifeline } from './lifeline';
import { findToolchains, type Toolchains } from './toolchains';

/** Where the checkout and the home folder are, seen from inside. They never vary, so a cached venv stays valid. */
export const WORKSPACE = '/workspace';
export const HOME = '/home/sandbox';

export interface Mount {
  source: string;
  /** Outside WORKSPACE and HOME, where a claim's link could redirect it: `/countersign/reports`, say. */
  target: string;
  writable?: boolean;
}

/** Folders on the host that outlast one command. */
export interface Place {
  /** Shown writable at WORKSPACE, where the command starts. */
  directory: string;
  /** Shown writable at HOME. */
  home: string;
  /** Folders, as seen from inside, to search for programs before and after the operator's PATH. */
  path?: { before: string[]; after: string[] };
}

export interface SandboxCommand {
  /** Run by bash, with `pipefail`. */
  command: string;
  /** Without one, the command gets an empty folder and an empty home. */
  checkout?: Place;
  env?: Record<string, string>;
  mounts?: Mount[];
  /** The host's network, instead of a private loopback. */
  network?: boolean;
  input?: string;
  timeoutSeconds: number;
  signal?: AbortSignal;
}

/** A folder to mount, through which the worker and a command pass files such as reporters and reports. */
export interface SharedFolder {
  directory: string;
  /** Undefined unless it is a regular file inside the folder. */
  read(path: string): Promise<string | undefined>;
  dispose(): Promise<void>;
}

export class Sandbox {
  readonly limits: SandboxLimits;
  readonly toolchains: Toolchains;
  private readonly view: string[];
  private readonly lifeline = new Lifeline();
  private refusal: string | undefined;

  constructor(
    private readonly settings: SandboxSettings,
    private readonly scratch: string,
  ) {
    this.limits = settings.limits;
    this.toolchains = findToolchains(settings.environment, settings.toolchains);
    this.view = hostView(this.toolchains.paths, settings.hidden);
    const [uid, gid] = [SANDBOX_ID ?? process.getuid?.(), SANDBOX_ID ?? process.getgid?.()];
    const etc = {
      passwd: `root:x:0:0::/root:/bin/false\nsandbox:x:${uid}:${gid}::${HOME}:/bin/bash\n`,
      group: `root:x:0:\nsandbox:x:${gid}:\n`,
      hosts: `${readFileSync('/etc/hosts', 'utf8')}\n127.0.0.1 localhost sandbox\n`,
    };
    for (const [name, content] of Object.entries(etc)) {
      writeFileSync(join(scratch, name), content);
      chmodSync(join(scratch, name), 0o644);
      this.view.push('--ro-bind', join(scratch, name), `/etc/${name}`);
    }
  }

  /** Throws Inconclusive when the sandbox itself fails or the disk is full, and the signal's reason when that fires. */
  async run(request: SandboxCommand): Promise<CommandResult> {
    if (this.refusal) throw new Inconclusive(this.refusal);
    request.signal?.throwIfAborted();
    const own = mkdtempSync(join(this.scratch, 'run-'));
    try {
      const { directory, home } = request.checkout ?? this.makePlace(own);
      const mounts = request.mounts ?? [];
      const options = [
        ...(request.network ? [] : ['--unshare-net']),
        ...['--proc', '/proc', '--dev', '/dev', '--bind', makeOwned(own, 'shm'), '/dev/shm'],
        ...['--bind', makeOwned(own, 'tmp'), '/tmp', '--bind', directory, WORKSPACE, ...bind('--bind', home, HOME)],
        ...this.view,
        ...mounts.flatMap(({ source, target, writable }) => bind(writable ? '--bind' : '--ro-bind', source, target)),
        ...['--remount-ro', '/dev', '--remount-ro', '/', '--chdir', WORKSPACE],
        ...Object.entries(this.environmentOf(request)).flatMap(([name, value]) => ['--setenv', name, value]),
      ];
      const result = await bubblewrap({
        ...request,
        bwrap: this.settings.bwrap,
        lifeline: this.lifeline,
        options,
        folders: [own, directory, home, ...mounts.filter((mount) => mount.writable).map((mount) => mount.source)],
        limits: this.limits,
        timeoutMs: request.timeoutSeconds * 1000,
      });
      if (result.exitCode !== 0 && !result.exceeded) await requireFreeDisk(own, result.stdout + result.stderr);
      return result;
    } finally {
      await removeSmallTree(own);
    }
  }

  /** From now on every command is refused with this reason. */
  disable(reason: string): void {
    this.refusal = reason;
  }

  close(): void {
    this.lifeline.cut();
  }

  async shareFolder(files: Record<string, string> = {}): Promise<SharedFolder> {
    const parent = mkdtempSync(join(this.scratch, 'shared-'));
    const directory = makeOwned(parent, 'files');
    for (const [path, bytes] of Object.entries(files)) await writeInside(directory, path, { bytes }, SANDBOX_ID);
    return { directory, read: (path) => readInside(directory, path), dispose: () => removeSmallTree(parent) };
  }

  /** Makes an empty workspace and home in `folder`. */
  makePlace(folder: string): Place {
    return { directory: makeOwned(folder, 'workspace'), home: makeOwned(folder, 'home') };
  }

  /** Gives what the worker wrote under `path` to the user that commands run as. */
  async handOver(path: string): Promise<void> {
    if (SANDBOX_ID !== undefined) await chownTree(path, SANDBOX_ID);
  }

  private environmentOf({ checkout, env }: SandboxCommand): Record<string, string> {
    const { before = [], after = [] } = checkout?.path ?? {};
    const PATH = [...before, this.toolchains.env.PATH, ...after].join(':');
    return { ...this.toolchains.env, PATH, HOME, USER: 'sandbox', LANG: 'C.UTF-8', CI: 'true', NO_COLOR: '1', ...env };
  }
}

function makeOwned(parent: string, name: string): string {
  const path = join(parent, name);
  mkdirSync(path);
  if (SANDBOX_ID !== undefined) chownSync(path, SANDBOX_ID, SANDBOX_ID);
  return path;
}
