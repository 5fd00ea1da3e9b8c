import { defineConfig } from 'vitest/config';

/** These need a Kubernetes API server or install the package, so `npm run test:deploy` runs them apart. */
const DEPLOYMENT = 'test/deploy/**/*.spec.ts';

export default defineConfig(({ mode }) => ({
  resolve: { tsconfigPaths: true },
  oxc: { decorator: { legacy: true, emitDecoratorMetadata: true } },
  test: {
    include: [mode === 'deploy' ? DEPLOYMENT : '{libs,services,test,deploy}/**/*.spec.ts'],
    exclude: ['**/node_modules', '**/fixtures', ...(mode === 'deploy' ? [] : [DEPLOYMENT])],
    globalSetup: ['test/support/private-programs.ts', 'test/support/shared-postgres.ts'],
    // Most tests wait on servers and sandboxes, so they overlap well even on two cores.
    maxWorkers: 3,
    // Finer mutants would add seconds to each verdict, and the claims matrix tests them.
    env: { COUNTERSIGN_GAP_SECONDS: '0' },
    testTimeout: mode === 'deploy' ? 600_000 : 60_000,
    hookTimeout: mode === 'deploy' ? 600_000 : 120_000,
  },
}));
