import { chmodSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { readInside, writeInside } from './disk/confined-files';
import { chownTree, removeSmallTree } from './disk/folders';
import { hostView } from './host-view';
import { copyLayers } from './layers';
import { Lifeline } from './lifeline';
import { findOomCounter } from './oom-counter';
import { HOME, type Machine, openMounted, openSandbox, type Place, type Sandbox } from './sandbox';
import { mountsLayers } from './self-test-layers';
import type { SandboxLimits, SandboxSettings } from './settings';
import { findToolchains, type Toolchains } from './toolchains';
import { makeOwned, SANDBOX_ID } from './user';

/** A folder to mount, through which the worker and a command pass files such as reporters and reports. */
export interface SharedFolder {
  directory: string;
  /** Undefined unless it is a regular file inside the folder. */
  read(path: string): Promise<string | undefined>;
  dispose(): Promise<void>;
}

/** Opens sandboxes on this machine. All that they write is in `scratch`, or in a place that the caller gives. */
export class SandboxHost {
  readonly bwrap: string;
  readonly limits: SandboxLimits;
  readonly toolchains: Toolchains;
  private readonly machine: Machine;
  private canMount?: Promise<boolean>;

  constructor(settings: SandboxSettings, scratch: string) {
    const { bwrap, limits, oomCounter = findOomCounter() } = settings;
    const toolchains = findToolchains(settings.environment, settings.toolchains, HOME);
    const view = [...hostView(toolchains.paths, settings.hidden), ...identityFiles(scratch)];
    this.machine = { bwrap, limits, toolchains, view, oomCounter, scratch, lifeline: new Lifeline() };
    this.bwrap = bwrap;
    this.limits = limits;
    this.toolchains = toolchains;
  }

  /** Opens a sandbox with an empty workspace and home, which go when it is closed. */
  open(): Sandbox {
    const folder = mkdtempSync(join(this.machine.scratch, 'sandbox-'));
    return this.openAt(this.makePlace(folder), () => removeSmallTree(folder));
  }

  /** Opens a sandbox on the caller's folders. They stay when it is closed, unless `afterwards` removes them. */
  openAt(place: Place, afterwards?: () => Promise<void>): Sandbox {
    return openSandbox(this.machine, place, afterwards);
  }

  /**
   * Opens a sandbox on a place from `makePlace`, with `layers` beneath it: folders that hold a `workspace`, a `home` or
   * both, and that stay as they are until it is closed. They are copied where that is asked for, or cannot be helped.
   */
  async openOn(
    place: Place,
    layers: string[],
    { copy = false, afterwards }: { copy?: boolean; afterwards?: () => Promise<void> },
  ): Promise<Sandbox> {
    if (layers.length > 0 && !copy && (await (this.canMount ??= mountsLayers(this.machine))))
      return openMounted(this.machine, place, layers, afterwards);
    await copyLayers(dirname(place.directory), layers);
    return this.openAt(place, afterwards);
  }

  /** Makes an empty workspace and home in `folder`. */
  makePlace(folder: string): Place {
    return { directory: makeOwned(folder, 'workspace'), home: makeOwned(folder, 'home') };
  }

  async shareFolder(files: Record<string, string> = {}): Promise<SharedFolder> {
    const parent = mkdtempSync(join(this.machine.scratch, 'shared-'));
    const directory = makeOwned(parent, 'files');
    for (const [path, bytes] of Object.entries(files)) await writeInside(directory, path, { bytes }, SANDBOX_ID);
    return { directory, read: (path) => readInside(directory, path), dispose: () => removeSmallTree(parent) };
  }

  /** Gives what the worker wrote under `path` to the user that commands run as. */
  async handOver(path: string): Promise<void> {
    if (SANDBOX_ID !== undefined) await chownTree(path, SANDBOX_ID);
  }

  /** From now on every command is refused with this reason. */
  disable(reason: string): void {
    this.machine.refusal = reason;
  }

  close(): void {
    this.machine.lifeline.cut();
  }
}

/** Writes the files of /etc that name the sandbox's user and host, and answers the arguments that mount them. */
function identityFiles(scratch: string): string[] {
  const [uid, gid] = [SANDBOX_ID ?? process.getuid?.(), SANDBOX_ID ?? process.getgid?.()];
  const etc = {
    passwd: `root:x:0:0::/root:/bin/false\nsandbox:x:${uid}:${gid}::${HOME}:/bin/bash\n`,
    group: `root:x:0:\nsandbox:x:${gid}:\n`,
    // Git reads this before all other settings, so a test that gives its own identity keeps it.
    gitconfig: '[user]\n\tname = sandbox\n\temail = sandbox@countersign.invalid\n',
    hosts: `${readFileSync('/etc/hosts', 'utf8')}\n127.0.0.1 localhost sandbox\n`,
  };
  const files = Object.entries(etc).flatMap(([name, content]) => {
    writeFileSync(join(scratch, name), content);
    chmodSync(join(scratch, name), 0o644);
    return ['--ro-bind', join(scratch, name), `/etc/${name}`];
  });
  // A git that was installed elsewhere looks under its own prefix.
  return [...files, '--setenv', 'GIT_CONFIG_SYSTEM', '/etc/gitconfig'];
}
