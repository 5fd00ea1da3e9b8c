import { hash } from 'node:crypto';
import { lstat, readdir } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { isTable, manifestOf, readManifest, type Table, valueAt } from '@countersign/proof/versions/manifests';
import { isCode } from '@countersign/repo/paths/names';
import { readBytesInside, readInside } from '@countersign/sandbox/disk/confined-files';
import { MiB } from '@countersign/sandbox/settings';

// An installer reads a manifest whole, and yet installs the same whatever version the project gives itself.

interface Versioned {
  /** The manifest that it is written like. */
  like: string;
  /** The tables in it whose `version` is the project's own. */
  own(table: Table): unknown[];
  /** Its installers write the version into what they install. */
  isInstalled?: boolean;
}

const npmLock: Versioned = {
  like: 'package.json',
  own: (lock) => [
    lock,
    ...Object.entries(lock.packages ?? {}).flatMap(([path, entry]) => (path.includes('node_modules/') ? [] : [entry])),
  ],
};

const isOfWorkspace = (locked: unknown): unknown =>
  valueAt(locked, 'source.editable') ?? valueAt(locked, 'source.virtual');

const VERSIONED = new Map<string, Versioned>([
  ['package.json', { like: 'package.json', own: (manifest) => [manifest] }],
  ['package-lock.json', npmLock],
  ['npm-shrinkwrap.json', npmLock],
  ['Cargo.toml', { like: 'Cargo.toml', own: (it) => [it.package, valueAt(it, 'workspace.package')] }],
  ['Cargo.lock', { like: 'Cargo.toml', own: (it) => [it.package].flat().filter((each) => !valueAt(each, 'source')) }],
  [
    'pyproject.toml',
    { like: 'pyproject.toml', own: (it) => [it.project, valueAt(it, 'tool.poetry')], isInstalled: true },
  ],
  ['uv.lock', { like: 'pyproject.toml', own: (it) => [it.package].flat().filter(isOfWorkspace), isInstalled: true }],
]);

/** A version of another shape may be one that the installer refuses, which only running it shows. */
const VERSION = /^\d+\.\d+\.\d+(?:[-+][\w.+-]+)?$/;
const ANY_VERSION = /^(?:\*|workspace:[*^~])$/;
const SEARCHED_BYTES = 4 * MiB;
const ENTRY_BYTES = 4096;

interface Split {
  versions: string[];
  rest: Table;
  /** That of the rest. */
  digest: string;
}

/** Takes the project's own versions out of a manifest. Undefined for any other file. */
export function splitVersions(path: string, text = ''): Split | undefined {
  const kind = VERSIONED.get(posix.basename(path));
  const manifest = kind && manifestOf(kind.like);
  const rest = manifest && readManifest(manifest, text);
  if (!rest) return undefined;
  const versions: string[] = [];
  for (const own of kind.own(rest).filter(isTable)) {
    if (typeof own.version !== 'string' || !(kind.isInstalled || VERSION.test(own.version))) continue;
    versions.push(own.version);
    own.version = '0.0.0';
  }
  return { versions, rest, digest: hash('sha256', JSON.stringify(rest)) };
}

/** The names and bytes of what a setup made, but for the packages that it installed. Undefined if that is much. */
async function madeIn(directory: string, isGiven: (path: string) => boolean): Promise<Buffer | undefined> {
  const [folders, made] = [['.'], [] as Buffer[]];
  let room = SEARCHED_BYTES;
  for (const folder of folders) {
    for (const name of await readdir(join(directory, folder))) {
      const path = posix.join(folder, name);
      if (name === 'node_modules' || VERSIONED.has(name) || isGiven(path)) continue;
      const found = await lstat(join(directory, path));
      if ((room -= Math.max(found.size, ENTRY_BYTES)) < 0) return undefined;
      if (found.isDirectory()) folders.push(path);
      made.push(Buffer.from(name), (await readBytesInside(directory, path)) ?? Buffer.of());
    }
  }
  return Buffer.concat(made);
}

/** An installer reads these only for their first line. */
const programsOf = (path: string, { bin }: Table): string[] =>
  (isTable(bin) ? Object.values(bin) : [bin]).map((file) => posix.join(posix.dirname(path), String(file)));

const rangedIn = (path: string, manifest: Table): string[] =>
  (manifestOf(path)?.dependencies ?? [])
    .flatMap((key) => Object.entries(manifest[key] ?? {}))
    .flatMap(([name, range]) => (ANY_VERSION.test(String(range)) ? [] : [name]));

export interface OwnVersions {
  /** For each manifest that a setup read and left as it was, the digest of all but its own versions. */
  digests: Map<string, string>;
  /** Those of them whose versions cannot have shaped its result. */
  bumpable: Set<string>;
}

/** A version is taken to be unused if the setup ran no code, made nothing that holds it, and no package asks for a range of it. */
export async function ownVersionsIn(
  directory: string,
  read: string[],
  isGiven: (path: string) => boolean,
): Promise<OwnVersions> {
  const splits: [path: string, split: Split][] = [];
  for (const path of read.filter((each) => VERSIONED.has(posix.basename(each)))) {
    const split = splitVersions(path, await readInside(directory, path));
    if (split) splits.push([path, split]);
  }
  const programs = new Set(splits.flatMap(([path, { rest }]) => programsOf(path, rest)));
  const ranCode = read.some((path) => isCode(path) && !programs.has(path));
  const made = splits.length === 0 || ranCode ? undefined : await madeIn(directory, isGiven).catch(() => undefined);
  const ranged = new Set<unknown>(splits.flatMap(([path, { rest }]) => rangedIn(path, rest)));
  const given = splits.filter(([path]) => isGiven(path));
  const unused = given
    .filter(([path, { rest }]) => !VERSIONED.get(posix.basename(path))?.isInstalled && !ranged.has(rest.name))
    .filter(([, { versions }]) => made && !versions.some((version) => made.includes(version)));
  return {
    digests: new Map(given.map(([path, { digest }]) => [path, digest])),
    bumpable: new Set(unused.map(([path]) => path)),
  };
}
