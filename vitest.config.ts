import { defineConfig, type TestProjectConfiguration } from 'vitest/config';

/** These need a Kubernetes API server or install the package, so `npm run test:deploy` runs them apart. */
const DEPLOYMENT = 'test/deploy/**/*.spec.ts';
/** These change nothing global, so their files share loaded modules. Loading took longer than their tests. */
const PURE = 'libs/{audit,client,contracts,domain,gates,proof,repo,trial,work-gate}/**/*.spec.ts';
/** The runs that `--mode` asks for in place of the usual one. */
const APART: Record<string, { include: string; timeout: number } | undefined> = {
  deploy: { include: DEPLOYMENT, timeout: 600_000 },
  soak: { include: 'test/overload/*.soak.ts', timeout: 30 * 60_000 },
};
const NEVER = ['**/node_modules', '**/fixtures'];

export default defineConfig(({ mode }) => {
  const apart = APART[mode];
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
      testTimeout: apart?.timeout ?? 60_000,
      hookTimeout: apart?.timeout ?? 120_000,
    },
  });
  return {
    resolve: { tsconfigPaths: true },
    test: {
      globalSetup: ['test/support/private-programs.ts', 'test/support/shared-postgres.ts'],
      // Most tests wait on servers and sandboxes, so they overlap well even on two cores.
      maxWorkers: 3,
      projects: apart
        ? [project(mode, apart.include)]
        : [project('pure', PURE), project('system', '{libs,services,test,deploy}/**/*.spec.ts', [PURE, DEPLOYMENT])],
    },
  };
});
