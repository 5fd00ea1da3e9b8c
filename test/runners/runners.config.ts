import { defineConfig } from 'vitest/config';

/** Claims on the runners that are too slow or too large for CI. */
export default defineConfig({
  resolve: { tsconfigPaths: true },
  test: {
    include: ['test/runners/*.runners.ts'],
    globalSetup: ['test/support/private-programs.ts', 'test/runners/runner-programs.ts'],
    maxWorkers: 1,
    hookTimeout: 120_000,
    env: { COUNTERSIGN_GAP_SECONDS: '0' },
  },
});
