import { defineConfig } from 'vitest/config';

/** The claims that are too many for `npm test`. */
export default defineConfig({
  resolve: { tsconfigPaths: true },
  test: {
    include: ['{libs,services,test}/**/*.matrix.ts'],
    globalSetup: ['test/support/private-programs.ts'],
    maxWorkers: 2,
    env: { COUNTERSIGN_GAP_SECONDS: '0' },
  },
});
