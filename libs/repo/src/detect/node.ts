import type { Checks } from './checks';
import { parsed, type ProjectFiles } from './project-files';

interface Manifest {
  scripts?: { test?: unknown };
  packageManager?: unknown;
}

export function node({ has, read }: ProjectFiles): Checks | undefined {
  const manifest = parsed<Manifest>(read('package.json'), JSON.parse) ?? {};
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
