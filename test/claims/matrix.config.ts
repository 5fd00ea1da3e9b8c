import { defineConfig } from 'vitest/config';

/** The claims and scenarios that are too many for `npm test`. */
export default defineConfig({
  resolve: { tsconfigPaths: true },
  test: {
    include: ['{libs,services,test}/**/*.matrix.ts'],
    globalSetup: ['test/support/private-programs.ts', 'test/support/shared-postgres.ts'],
    maxWorkers: 2,
    testTimeout: 60_000,
    hookTimeout: 120_000,
    env: { COUNTERSIGN_GAP_SECONDS: '0' },
  },
});
