import { type Dirent, existsSync, lstatSync, readdirSync, readlinkSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, resolve } from 'node:path';
import { isWithin } from '@countersign/repo/paths/is-within';

/** The operator's programs, and the least of the host that they need in order to run. */
export interface Toolchains {
  paths: string[];
  env: Record<string, string> & { PATH: string };
}

export const SYSTEM_FOLDERS = ['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64', '/libx32'];

/**
 * What programs need beside their `bin` or `shims`. All else there, such as `etc/npmrc` or `.condarc`, stays hidden.
 * So does `pyenv.d`, whose hook rewrites the shims after a `pip install`, and fails it when they are read-only.
 */
const PARTS_OF_A_PREFIX =
  /^(s?bin|shims|lib(32|64|exec)?|include|share|ssl|versions?|installs|plugins|pyvenv\.cfg|conda-meta|boot|jmods|release|[\w-]+-linux-gnu)$/;
/** Parts with names that are too common to show everywhere, by the program that shows the prefix to need them. */
const PARTS_BY_PROGRAM = {
  gofmt: ['src', 'pkg', 'api', 'VERSION', 'go.env'],
  java: ['conf', 'jre'],
  mvn: ['conf/logging'],
};

/** Variables that tell a toolchain where it is or which version to be, and that hold no secret. */
const SETTINGS =
  /^((PY|RB|NOD)ENV_(ROOT|VERSION)|RUSTUP_(TOOLCHAIN|AUTO_INSTALL)|(JAVA|MAVEN|M2|GRADLE)_HOME|GOROOT|CONDA_PREFIX|ASDF_(DATA_)?DIR)$/;
/** Cargo cannot read a manifest that names a registry without this, even offline. */
const CARGO_INDEX = /^CARGO_REGISTRIES_\w+_INDEX=[^@]+$/;
const ZONE_AND_LOCALE = /^(TZ|LANG|LC_[A-Z]+)$/;
const CERTIFICATES = /^(SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS|(REQUESTS|CURL)_CA_BUNDLE|PIP_CERT|GIT_SSL_CAINFO)$/;
export const TOOLCHAIN_VARIABLES = [SETTINGS, ZONE_AND_LOCALE, CERTIFICATES];

function namesIn(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

function partsAround(folder: string, home: string): string[] {
  if (isWithin(home, folder)) return [];
  const prefix = dirname(folder);
  if (!/^(s?bin|shims)$/.test(basename(folder)) || isWithin(home, prefix)) return [folder];
  // ~/.local/share is where applications keep their data, tokens included.
  if (basename(prefix) === '.local') return [folder, join(prefix, 'lib')];
  const particular = Object.entries(PARTS_BY_PROGRAM).flatMap(([program, parts]) =>
    existsSync(join(folder, program)) ? parts : [],
  );
  const usual = namesIn(prefix).flatMap(({ name }) => (PARTS_OF_A_PREFIX.test(name) ? name : []));
  return [...usual, ...particular].map((part) => join(prefix, part)).filter((path) => existsSync(path));
}

/** Each place that a link leads through, up to its end. All must be there for it to lead anywhere. */
function hopsFrom(link: string): string[] {
  const next = resolve(realpathSync.native(dirname(link)), readlinkSync(link));
  return [next, ...(lstatSync(next).isSymbolicLink() ? hopsFrom(next) : [realpathSync.native(next)])];
}

/** Where the links in a folder of programs lead, as pipx and hand-made installs have them. */
function linkedFrom(folder: string, home: string): string[] {
  return namesIn(folder)
    .filter((entry) => entry.isSymbolicLink() && existsSync(join(folder, entry.name)))
    .flatMap((entry) => hopsFrom(join(folder, entry.name)))
    .filter(
      (target) =>
        ![...SYSTEM_FOLDERS, '/etc/alternatives'].some((system) => isWithin(target, system)) &&
        statSync(target).isFile(),
    )
    .flatMap((target) => (basename(dirname(target)) === 'bin' ? partsAround(dirname(target), home) : [target]));
}

type Needs = { paths: string[]; env: Record<string, string> };

/** The worker's gems can be loaded, and a set-up installs others in a folder of its `own`, which the steps then get. */
function forGems({ GEM_HOME = '', GEM_PATH = '' }: NodeJS.ProcessEnv, home: string, own: string): Needs {
  const ofUser = ['.gem/ruby', '.local/share/gem/ruby'].flatMap((folder) =>
    namesIn(join(home, folder)).map(({ name }) => join(home, folder, name)),
  );
  const folders = [GEM_HOME, ...GEM_PATH.split(':'), ...ofUser].filter(isAbsolute);
  // Only these parts, since ~/.gem holds the key to a registry too. The empty last entry stands for Ruby's own folders.
  const parts = folders.flatMap((at) => ['gems', 'specifications', 'extensions', 'bin'].map((part) => join(at, part)));
  return { paths: ['/var/lib/gems', ...parts], env: { GEM_HOME: own, GEM_PATH: [own, ...folders, ''].join(':') } };
}

/** dotnet finds its SDKs beside its real self. In conda-forge's layout, the libraries that it loads lie above it. */
function forDotnet(program: string, home: string): Needs {
  const root = dirname(realpathSync(program));
  const parts = ['dotnet', 'host', 'sdk', 'sdk-manifests', 'shared', 'packs', 'metadata'].map((part) =>
    join(root, part),
  );
  const around =
    root.endsWith('/lib/dotnet') && !isWithin(root, '/usr') ? partsAround(join(root, '../../bin'), home) : [];
  // Write-xor-execute maps a file of 2 TB, which is past any limit on the size of files.
  const env = {
    DOTNET_ROOT: root,
    DOTNET_EnableWriteXorExecute: '0',
    DOTNET_CLI_TELEMETRY_OPTOUT: '1',
    DOTNET_NOLOGO: '1',
  };
  return { paths: [...parts, ...around], env };
}

export function findToolchains(environment: NodeJS.ProcessEnv, extra: string[], sandboxHome: string): Toolchains {
  const home = environment.HOME ?? '/';
  const listed = [...(environment.PATH ?? '').split(':'), dirname(process.execPath), '/usr/bin', '/bin'];
  // npm puts the dependencies of whatever it starts on PATH. Those are Countersign's own, not a toolchain.
  const folders = [...new Set(listed.filter(isAbsolute).map((folder) => resolve(folder)))].filter(
    (folder) => !folder.includes('/node_modules/') && existsSync(folder),
  );
  const env: Toolchains['env'] = { PATH: folders.join(':') };
  const paths = [...extra];
  for (const folder of folders) {
    if (!SYSTEM_FOLDERS.some((system) => isWithin(folder, system))) paths.push(...partsAround(folder, home));
    paths.push(...linkedFrom(folder, home));
  }
  for (const [name, value] of Object.entries(environment)) {
    if (value && ZONE_AND_LOCALE.test(name)) env[name] = value;
    if (!value || !(SETTINGS.test(name) || CERTIFICATES.test(name) || CARGO_INDEX.test(`${name}=${value}`))) continue;
    env[name] = value;
    if (CERTIFICATES.test(name)) paths.push(value);
    else if (isAbsolute(value)) paths.push(...partsAround(join(value, 'bin'), home));
  }
  // The verifier reads what shells and build tools say, such as "command not found", so they must say it in English.
  if (![env.LC_ALL, env.LC_MESSAGES, env.LANG].every((name = 'C') => /^(C|POSIX|en)(\b|_)/.test(name)))
    env.LANGUAGE = 'en';
  const rustup = environment.RUSTUP_HOME ?? join(home, '.rustup');
  if (existsSync(rustup)) {
    env.RUSTUP_HOME = rustup;
    paths.push(join(rustup, 'toolchains'), join(rustup, 'settings.toml'));
  }
  const [ruby, dotnet] = ['ruby', 'dotnet'].map((name) => folders.map((at) => join(at, name)).find(existsSync));
  const more = [
    ...(ruby ? [forGems(environment, home, `${sandboxHome}/.gem`)] : []),
    ...(dotnet ? [forDotnet(dotnet, home)] : []),
  ];
  return {
    paths: [...paths, ...more.flatMap((each) => each.paths)],
    env: Object.assign(env, ...more.map((each) => each.env)),
  };
}
