import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { close, mkdirSync, openSync, symlinkSync } from 'node:fs';
import { rename } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { moveInto } from './disk/confined-files';
import { copyTree, removeTree } from './disk/folders';
import type { Loopback } from './loopback';

// A layer is a folder that many sandboxes find beneath their own `top`, and that none of them can change. What `top`
// has wins, and then the first layer that has it. Both ways of laying them use the folder around `top` as they like.

/** Descriptors of a mount namespace in which `top` shows the layers too, and of its root. They alone keep it alive. */
export interface Mounted {
  namespace: number;
  root: number;
}

/**
 * `volatile` saves writing out the whole disk when the mount ends. With `strictatime` every read of a file of `top`
 * shows in its time of access.
 */
const OPTIONS = 'userxattr,volatile,strictatime,workdir=work';
const SCRIPT = 'mount -n -t overlay -o "$1" overlay "$2" && echo && read -r _';

/** Copies on write, with the kernel's overlayfs. bubblewrap can mount that itself only from version 0.11. */
export async function mountLayers({ user }: Loopback, top: string, layers: string[]): Promise<Mounted> {
  const cwd = dirname(top);
  mkdirSync(join(cwd, 'work'));
  // No option of a mount can hold a path with a comma or a colon, so each goes by the name of a link.
  layers.forEach((layer, at) => symlinkSync(layer, join(cwd, `${at}`)));
  const options = `${OPTIONS},upperdir=${basename(top)},lowerdir=${[...layers.keys()].join(':')}`;
  const enter = '--preserve-credentials --user=/proc/self/fd/3 unshare --mount --propagation=unchanged'.split(' ');
  const child = spawn('nsenter', [...enter, '/bin/sh', '-c', SCRIPT, 'sh', options, basename(top)], {
    cwd,
    detached: true,
    env: { PATH: `${process.env.PATH}:/usr/bin:/bin` },
    stdio: ['pipe', 'pipe', 'pipe', user],
  });
  const [input, output, errors] = child.stdio;
  const ended = Promise.all([text(errors as NodeJS.ReadableStream), once(child, 'exit')]);
  try {
    const failed = await Promise.race([once(output as NodeJS.ReadableStream, 'data').then(() => undefined), ended]);
    if (failed) throw new Error(failed[0].trim());
    return { namespace: openSync(`/proc/${child.pid}/ns/mnt`, 'r'), root: openSync(`/proc/${child.pid}/root`, 'r') };
  } finally {
    input?.destroy();
    await ended;
  }
}

/** Where the worker finds `path` as commands do. To change it behind the mount's back would confuse the kernel. */
export const through = ({ root }: Mounted, path: string): string => `/proc/${process.pid}/fd/${root}${path}`;

/** The last `close` takes the mount apart, which is too slow for the event loop. */
export async function unmount({ namespace, root }: Mounted): Promise<void> {
  for (const fd of [root, namespace]) await promisify(close)(fd);
}

/** Gives the same files where overlayfs is refused, as in many containers. */
export async function copyLayers(top: string, layers: string[]): Promise<void> {
  const copy = join(dirname(top), 'copy');
  for (const layer of layers) {
    await copyTree(layer, copy);
    await moveInto(top, copy, []);
    await removeTree(top);
    await rename(copy, top);
  }
}
