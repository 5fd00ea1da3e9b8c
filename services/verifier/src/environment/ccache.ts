import { existsSync } from 'node:fs';
import { symlink } from 'node:fs/promises';
import { join } from 'node:path';
import type { Mount } from '@countersign/sandbox/sandbox';
import type { SandboxHost } from '@countersign/sandbox/sandbox-host';

const COMPILERS = ['cc', 'c++', 'gcc', 'g++', 'clang', 'clang++'];
const SHOWN_AT = '/countersign/ccache';

const prepared = new WeakMap<SandboxHost, Promise<Mount | undefined>>();

/** A folder for PATH in which ccache stands in for the worker's compilers, if the worker has ccache. */
export function ccacheFolder(host: SandboxHost): Promise<Mount | undefined> {
  if (!prepared.has(host)) prepared.set(host, prepare(host));
  return prepared.get(host) as Promise<Mount | undefined>;
}

async function prepare(host: SandboxHost): Promise<Mount | undefined> {
  const folders = host.toolchains.env.PATH.split(':');
  const find = (name: string): string | undefined => folders.map((folder) => join(folder, name)).find(existsSync);
  const ccache = find('ccache');
  if (!ccache) return undefined;
  const { directory } = await host.shareFolder();
  for (const name of COMPILERS.filter(find)) await symlink(ccache, join(directory, name));
  return { source: directory, target: SHOWN_AT };
}
