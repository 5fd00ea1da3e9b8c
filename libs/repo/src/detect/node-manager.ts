import type { Manifest } from './node-scripts';
import type { ProjectFiles } from './project-files';

/** How a project's package manager is told to do things. */
export interface Manager {
  name: string;
  setup: string;
  /** Runs a script of the package at the top. */
  run(script: string): string;
  /** Runs a script in each package of the workspace that has it. */
  runEverywhere(script: string): string;
  /** What starts a program that the project installs, with the space after it. */
  exec: string;
}

const LOCKS = {
  pnpm: ['pnpm-lock.yaml', 'pnpm-workspace.yaml'],
  yarn: ['yarn.lock', '.yarnrc.yml'],
  npm: ['package-lock.json', 'npm-shrinkwrap.json'],
  bun: ['bun.lock', 'bun.lockb', 'bunfig.toml'],
};

/** By the version of a lock file's format, the last major version of the tool that writes it and runs on Node 20. */
const PNPM_BY_LOCK: Record<string, string> = { 5: '7', 6: '8' };
const BERRY_BY_LOCK: Record<string, string> = { 4: '2', 5: '3', 6: '3' };

/** Steps find what lies in `~/.local/bin` first. */
const bring = (spec: string): string => `npm install -g --prefix ~/.local ${spec}`;
const ifMissing = (program: string, spec: string): string => `(command -v ${program} || ${bring(spec)})`;

function declaredIn({ packageManager, devEngines }: Manifest): { name?: string; version?: string } {
  const [engine] = [devEngines?.packageManager].flat();
  const text = typeof packageManager === 'string' ? packageManager : `${engine?.name}@${engine?.version}`;
  const [, name, version] = /^(npm|pnpm|yarn|bun)@(?:[\^~]?(\d[\w.-]*))?/.exec(text) ?? [];
  return { name, version };
}

export function managerOf(files: ProjectFiles, manifest: Manifest): Manager {
  const { name: declared, version } = declaredIn(manifest);
  const [locked] = Object.entries(LOCKS).find(([, names]) => names.some(files.has)) ?? [];
  const name = declared ?? locked ?? (/^bun\b/.test(String(manifest.scripts?.test)) ? 'bun' : 'npm');
  return ({ pnpm, yarn, bun }[name] ?? npm)(files, version);
}

/** A package is built after those that it needs, but its tests must run even when theirs fail. */
const isTest = (script: string): boolean => script.startsWith('test');

const running =
  (program: string) =>
  (script: string): string =>
    script === 'test' ? `${program} test` : `${program} run ${script}`;

// Also with no dependencies there is a set-up, or the first dependency that an agent adds would be missing.
const npm = ({ has }: ProjectFiles): Manager => ({
  name: 'npm',
  setup: LOCKS.npm.some(has) ? 'npm ci' : 'npm install',
  run: running('npm'),
  runEverywhere: (script) => `npm run ${script} --workspaces --if-present`,
  exec: 'npx ',
});

function pnpm({ has, read }: ProjectFiles, version?: string): Manager {
  const [, format = ''] = /^lockfileVersion: ['"]?(\d+)/m.exec(read('pnpm-lock.yaml')) ?? [];
  const tool = version ? bring(`pnpm@${version}`) : ifMissing('pnpm', `pnpm@${PNPM_BY_LOCK[format] ?? '10'}`);
  return {
    name: 'pnpm',
    setup: `${tool} && pnpm install${has('pnpm-lock.yaml') ? ' --frozen-lockfile' : ''}`,
    run: running('pnpm'),
    runEverywhere: (script) => `pnpm -r${isTest(script) ? ' --no-sort' : ''} run ${script}`,
    exec: 'pnpm exec ',
  };
}

function yarn(files: ProjectFiles, version?: string): Manager {
  const { has, read } = files;
  const [, format] = /^__metadata:\s+version: (\d+)/m.exec(read('yarn.lock')) ?? [];
  const isBerry = version ? !version.startsWith('1.') : format !== undefined || has('.yarnrc.yml');
  const major = version ?? BERRY_BY_LOCK[format ?? ''] ?? '4';
  // Any Yarn hands over to the release that the repository holds.
  const needsBerry = isBerry && !/^yarnPath:/m.test(read('.yarnrc.yml'));
  const tool = needsBerry ? bring(`@yarnpkg/cli-dist@${major}`) : ifMissing('yarn', 'yarn@1');
  const [frozen, free] = isBerry ? [' --immutable', ' --no-immutable'] : [' --frozen-lockfile', ''];
  const all = parseInt(major) >= 4 ? ' --all' : '';
  return {
    name: 'yarn',
    setup: `${tool} && yarn install${has('yarn.lock') ? frozen : free}`,
    run: running('yarn'),
    // Yarn 1 stops at the first package that lacks the script or fails it.
    runEverywhere: isBerry
      ? (script) => `yarn workspaces foreach${all}${isTest(script) ? '' : ' --topological-dev'} run ${script}`
      : npm(files).runEverywhere,
    exec: 'yarn run ',
  };
}

const bun = ({ has }: ProjectFiles, version = '1'): Manager => ({
  name: 'bun',
  setup: `${ifMissing('bun', `bun@${version}`)} && bun install${has('bun.lock') || has('bun.lockb') ? ' --frozen-lockfile' : ''}`,
  run: (script) => `bun run ${script}`,
  runEverywhere: (script) => `bun run --filter '*' ${script}`,
  exec: 'bun run ',
});
