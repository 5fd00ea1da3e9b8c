import { defineConfig, type TestProjectConfiguration } from 'vitest/config';

/** These need a Kubernetes API server or install the package, so `npm run test:deploy` runs them apart. */
const DEPLOYMENT = 'test/deploy/**/*.spec.ts';
/** These change nothing global, so their files share loaded modules. Loading took longer than their tests. */
const PURE = 'libs/{audit,client,contracts,domain,gates,proof,repo,trial,work-gate}/**/*.spec.ts';
const NEVER = ['**/node_modules', '**/fixtures'];

export default defineConfig(({ mode }) => {
  const project = (name: string, include: string, exclude: string[] = []): TestProjectConfiguration => ({
    resolve: { tsconfigPaths: true },
    oxc: { decorator: { legacy: true, emitDecoratorMetadata: true } },
    test: {
      name,
      include: [include],
      exclude: [...NEVER, ...exclude],
      isolate: include !== PURE,
      // Finer mutants would add seconds to each verdict, and the claims matrix tests them.
      env: { COUNTERSIGN_GAP_SECONDS: '0' },
      testTimeout: mode === 'deploy' ? 600_000 : 60_000,
      hookTimeout: mode === 'deploy' ? 600_000 : 120_000,
    },
  });
  return {
    resolve: { tsconfigPaths: true },
    test: {
      globalSetup: ['test/support/private-programs.ts', 'test/support/shared-postgres.ts'],
      // Most tests wait on servers and sandboxes, so they overlap well even on two cores.
      maxWorkers: 3,
      projects:
        mode === 'deploy'
          ? [project('deploy', DEPLOYMENT)]
          : [project('pure', PURE), project('system', '{libs,services,test,deploy}/**/*.spec.ts', [PURE, DEPLOYMENT])],
    },
  };
});
