import { spawnSync } from 'node:child_process';
import { lstatSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));

/**
 * Shows the output only on failure, since stdout may belong to a command such as `mcp` or `--json`.
 * @param {string[]} args
 */
export function npm(...args) {
  const { status, error, stdout, stderr } = spawnSync('npm', ['--global=false', ...args], {
    cwd: root,
    encoding: 'utf8',
    maxBuffer: 64 << 20,
  });
  if (status !== 0) throw new Error(`npm ${args.join(' ')} failed:\n${error?.message ?? stdout + stderr}`);
}

/** @param {string} path */
const modified = (path) => statSync(join(root, path), { throwIfNoEntry: false })?.mtimeMs ?? 0;

function needsInstall() {
  // A link leads to another checkout's packages, which are not ours to replace.
  if (lstatSync(join(root, 'node_modules'), { throwIfNoEntry: false })?.isSymbolicLink()) return false;
  // npm writes this file last, so an interrupted install is repeated.
  return modified('package-lock.json') > modified('node_modules/.package-lock.json');
}

export function install() {
  console.error('Installing npm packages');
  npm('ci', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund');
}

const BUILT = 'dist/.built';

/** A build empties dist, which a running `up` and any other `npm start` are reading, so it is not repeated for nothing. */
function needsBuild() {
  const sources = ['libs', 'services'].flatMap((top) =>
    readdirSync(join(root, top), { recursive: true, encoding: 'utf8' }).map((path) => join(top, path)),
  );
  const settings = readdirSync(root).filter((name) => /\.(json|ts)$/.test(name));
  const built = modified(BUILT);
  return [...sources, ...settings].some((path) => modified(path) >= built);
}

export function installAndBuild() {
  const [major = 0, minor = 0] = process.versions.node.split('.').map(Number);
  if (major < 20 || (major === 20 && minor < 19)) {
    throw new Error(`Countersign needs Node 20.19 or later, and this is ${process.version}.`);
  }
  if (needsInstall()) {
    install();
  }
  if (needsBuild()) {
    npm('run', 'build');
    writeFileSync(join(root, BUILT), '');
  }
}

/**
 * @param {unknown} error
 * @returns {never}
 */
export function fail(error) {
  console.error(error instanceof Error ? error.message : error);
  process.exit(1);
}
