import { defineConfig } from 'vitest/config';

/** The agents' own CLIs against a scripted model. They are too large for CI. */
export default defineConfig({
  resolve: { tsconfigPaths: true },
  test: {
    include: ['test/agents/real/*.agents.ts'],
    globalSetup: ['test/support/private-programs.ts', 'test/support/shared-postgres.ts'],
    maxWorkers: 1,
    testTimeout: 600_000,
    hookTimeout: 120_000,
    env: { COUNTERSIGN_GAP_SECONDS: '0' },
  },
});
