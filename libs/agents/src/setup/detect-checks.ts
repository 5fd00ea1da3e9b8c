import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { listTree, readEntries } from '@countersign/repo/git/trees';
import { decodeText } from '@countersign/repo/text';
import { jsonOf } from '../presets';

/** How one toolchain of a project installs its dependencies and runs its tests. */
export interface Checks {
  name: string;
  setup: string;
  test: string;
}

interface Files {
  has(path: string): boolean;
  /** Empty for a file that is not there. */
  read(path: string): string;
  list(folder: string): string[];
}

interface Manifest {
  scripts?: { test?: unknown };
  packageManager?: unknown;
}

function node({ has, read }: Files): Checks | undefined {
  const manifest = (jsonOf(read('package.json')) ?? {}) as Manifest;
  const script = manifest.scripts?.test;
  if (typeof script !== 'string' || script.includes('no test specified')) return undefined;
  const declared = /^(npm|pnpm|yarn)@/.exec(String(manifest.packageManager))?.[1];
  const name = declared ?? (has('pnpm-lock.yaml') ? 'pnpm' : has('yarn.lock') ? 'yarn' : 'npm');
  const locked = {
    npm: (has('package-lock.json') || has('npm-shrinkwrap.json')) && 'npm ci',
    pnpm: has('pnpm-lock.yaml') && 'pnpm install --frozen-lockfile',
    yarn:
      has('yarn.lock') &&
      `yarn install ${read('yarn.lock').includes('__metadata:') ? '--immutable' : '--frozen-lockfile'}`,
  }[name];
  // Also with no dependencies: without a set-up, the first dependency that an agent adds would be missing.
  return { name, setup: locked || `${name} install`, test: `${name} test` };
}

const REQUIREMENTS = /^(requirements([-_](dev|tests?|testing))?|(dev|tests?)[-_]requirements)\.txt$/;
const PYTEST_SETTINGS = ['pytest.ini', 'conftest.py', 'tests/conftest.py'];

function pytest(files: Files): Checks | undefined {
  const { has, read, list } = files;
  const hasTests = ['.', 'tests', 'test'].flatMap(list).some((name) => /^test_.*\.py$|_test\.py$/.test(name));
  const isNamed = ['pyproject.toml', 'setup.cfg', 'tox.ini'].some((path) => read(path).includes('pytest'));
  if (!hasTests && !isNamed && !PYTEST_SETTINGS.some(has)) return undefined;
  return { name: 'pytest', setup: pythonSetup(files), test: 'python3 -m pytest' };
}

function pythonSetup({ has, read, list }: Files): string {
  if (has('uv.lock')) return 'uv sync --frozen --all-extras';
  if (has('poetry.lock')) return 'POETRY_VIRTUALENVS_IN_PROJECT=true poetry install';
  const project = read('pyproject.toml');
  const optional = /^\[project\.optional-dependencies\]([^]*?)(?=^\[|$(?![^]))/m.exec(project)?.[1] ?? '';
  const extra = ['test', 'tests', 'testing', 'dev'].find((name) => new RegExp(`^${name}\\s*=`, 'm').test(optional));
  const wanted = [
    ...list('.').flatMap((name) => (REQUIREMENTS.test(name) ? `-r ${name}` : [])),
    ...(has('setup.py') || /^\[project\]/m.test(project) ? [extra ? `-e '.[${extra}]'` : '-e .'] : []),
  ];
  return ['python3 -m venv .venv && .venv/bin/pip install pytest', ...wanted].join(' ');
}

const go = ({ has }: Files): Checks | undefined =>
  has('go.mod') ? { name: 'go', setup: 'go mod download', test: 'go test ./...' } : undefined;

function cargo({ has, read }: Files): Checks | undefined {
  if (!has('Cargo.toml')) return undefined;
  const all = /^\[workspace\]/m.test(read('Cargo.toml')) ? ' --workspace' : '';
  return { name: 'cargo', setup: 'cargo fetch', test: `cargo test${all}` };
}

/** One entry for each toolchain that has tests at the top of the repository. */
export function detectChecks(root: string): Checks[] {
  const has = (path: string): boolean => existsSync(join(root, path));
  const files: Files = {
    has,
    read: (path) => (has(path) ? decodeText(readFileSync(join(root, path))) : ''),
    list: (folder) => (has(`${folder}/`) ? readdirSync(join(root, folder)).sort() : []),
  };
  return checksIn(files);
}

/** The same for the files of a commit. */
export async function detectChecksAt(gitFolder: string, commit: string): Promise<Checks[]> {
  const tree = await listTree(gitFolder, commit);
  const manifests = [...tree].filter(([path]) => /^[^/]+\.(json|toml|cfg|ini|lock)$/.test(path));
  const contents = await readEntries(
    gitFolder,
    manifests.map(([, entry]) => entry),
  );
  return checksIn({
    has: (path) => tree.has(path),
    read: (path) => decodeText(contents[manifests.findIndex(([name]) => name === path)] ?? Buffer.of()),
    list: (folder) => [...tree.keys()].filter((path) => dirname(path) === folder).map((path) => basename(path)),
  });
}

const checksIn = (files: Files): Checks[] => [node, pytest, go, cargo].flatMap((detect) => detect(files) ?? []);
