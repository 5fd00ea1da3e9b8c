import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { chmod, cp, mkdir, readdir, readFile, symlink, writeFile } from 'node:fs/promises';
import { dirname, join, relative } from 'node:path';
import { isWithin } from '@countersign/repo/paths/is-within';
import type { Mount } from '@countersign/sandbox/sandbox';
import type { SandboxHost } from '@countersign/sandbox/sandbox-host';
import { PROBES } from './probes/layout';

/** The programs that get a shim on PATH: to run them under a wrapper, or to restore variables that a tool has dropped. */
const SHIMMED = ['node', 'uv', 'env', 'go', 'cargo', 'bun', 'ctest', 'dotnet', 'gradle'];

const prepared = new WeakMap<SandboxHost, Promise<Mount[]>>();

/** The read-only mounts that put the probes in a sandbox. They are prepared once, and go with the host's scratch folder. */
export function probeMounts(host: SandboxHost): Promise<Mount[]> {
  const mounts = prepared.get(host) ?? prepare(host);
  prepared.set(host, mounts);
  mounts.catch(() => prepared.delete(host));
  return mounts;
}

async function prepare(host: SandboxHost): Promise<Mount[]> {
  const { directory } = await host.shareFolder();
  await copyBuiltProbes(directory);
  for (const program of SHIMMED) await cp(join(directory, 'shell/shim.sh'), join(directory, 'bin', program, program));
  const folders = host.toolchains.env.PATH.split(':');
  const covers = [
    ...(await coverPythons(directory, ['/usr/lib', '/usr/lib64', '/usr/local/lib', ...host.toolchains.paths])),
    ...(await coverCtests(directory, folders)),
  ];
  // Neither the package's modes nor the worker's umask may keep the sandbox's user from reading and running these.
  for (const entry of await readdir(directory, { recursive: true, withFileTypes: true })) {
    if (!entry.isSymbolicLink()) await chmod(join(entry.parentPath, entry.name), 0o755);
  }
  await symlink(process.execPath, join(directory, 'node'));
  for (const { source, target } of covers.filter((cover) => cover.target.startsWith(PROBES))) {
    await linkNeighbours(source, target.replace(PROBES, directory));
  }
  return [
    { source: directory, target: PROBES },
    { source: join(directory, 'jvm/mavenrc'), target: '/etc/mavenrc' },
    ...covers,
  ];
}

async function copyBuiltProbes(directory: string): Promise<void> {
  if (!import.meta.url.endsWith('.ts')) return cp(new URL('probes', import.meta.url), directory, { recursive: true });
  // Code that runs from its source, as in a spec, has no build beside it.
  const script = new URL('../../../../scripts/build-probes.ts', import.meta.url);
  await (await import(script.href)).buildProbes(directory);
}

function within(folder: string, pattern: RegExp): string[] {
  try {
    return readdirSync(folder).flatMap((name) => (pattern.test(name) ? join(folder, name) : []));
  } catch {
    return [];
  }
}

/** The standard libraries in a `lib` folder, or among the versions that pyenv, asdf or mise keep in a folder. */
function pythonLibraries(folder: string): string[] {
  const versions = /\/(?:versions|installs)$/.test(folder)
    ? [...within(folder, /./), ...within(join(folder, 'python'), /./)]
    : [];
  return [folder, ...versions.map((version) => join(version, 'lib'))].flatMap((lib) => within(lib, /^python3\.\d+t?$/));
}

/** Ends a file that every Python loads with a call to the probes, which no tool can drop as it can a variable. */
async function coverPythons(directory: string, shown: string[]): Promise<Mount[]> {
  const trailer = await readFile(join(directory, 'python/stdlib_trailer.py'), 'utf8');
  const files = shown.flatMap(pythonLibraries).map((library) => join(library, 'encodings/utf_8.py'));
  return Promise.all(
    visible(files, ['/usr', ...shown]).map(async (target, index) => {
      const source = join(directory, `utf_8-${index}.py`);
      await writeFile(source, `${await readFile(target, 'utf8')}\n${trailer}`);
      return { source, target };
    }),
  );
}

/** The real paths of those files that exist and that the sandbox shows there. */
const visible = (files: string[], shown: string[]): string[] =>
  [...new Set(files.filter((file) => existsSync(file)).map((file) => realpathSync(file)))].filter((file) =>
    shown.some((folder) => isWithin(file, folder)),
  );

/** `make test` starts ctest by its full path, so a script takes ctest's place and the program is shown elsewhere. */
async function coverCtests(directory: string, folders: string[]): Promise<Mount[]> {
  const programs = visible(
    folders.map((folder) => join(folder, 'ctest')),
    folders,
  );
  const mounts: Mount[] = [];
  for (const [index, program] of programs.entries()) {
    // Anything else is a version manager's script, which may find its way by its own path.
    if (within(join(program, '../../share'), /^cmake/).length === 0) continue;
    const [moved, script] = [`ctest-${index}/bin/ctest`, join(directory, `ctest-${index}.sh`)];
    await mkdir(dirname(join(directory, moved)), { recursive: true });
    await writeFile(join(directory, moved), '');
    await writeFile(script, `#!/bin/sh\nexec ${PROBES}/shell/wrap.sh ctest ${PROBES}/${moved} "$@"\n`);
    mounts.push({ source: program, target: `${PROBES}/${moved}` }, { source: script, target: program });
  }
  return mounts;
}

/** A program that is shown elsewhere still looks for its libraries, its data and its sister programs beside itself. */
async function linkNeighbours(program: string, moved: string): Promise<void> {
  for (const path of ['../../lib', '../../share', '../cmake', '../cpack']) {
    // By way of the mount, the link leads nowhere on the host, where a walk of the worker's folder would follow it.
    await symlink(`${PROBES}/${relative(PROBES, join(program, path))}`, join(moved, path));
  }
}
