import { defineConfig } from 'vitest/config';

/** With these, `.ci/run` would take about 45 minutes on two cores. */
const LONG = [
  'services/verifier/src/runners/variations.matrix.ts',
  'services/verifier/src/workspace/whole-checkout.matrix.ts',
  'test/agents/any-server.matrix.ts',
  'test/claims/{counter-tests,environment,every-runner,hollow-tests,honest-claims}.matrix.ts',
  'test/claims/{named-and-protected,ownership,renaming-and-respelling,surroundings,trials}.matrix.ts',
  'test/claims/{base-tests,witnesses}.matrix.ts',
  'test/reconciler/stacked.matrix.ts',
];

/** The claims and scenarios that are too many for `npm test`. */
export default defineConfig(({ mode }) => ({
  resolve: { tsconfigPaths: true },
  test: {
    include: ['{libs,services,test}/**/*.matrix.ts'],
    exclude: ['**/node_modules', ...(mode === 'ci' ? LONG : [])],
    globalSetup: ['test/support/private-programs.ts', 'test/support/shared-postgres.ts'],
    maxWorkers: 2,
    testTimeout: 60_000,
    hookTimeout: 120_000,
    env: { COUNTERSIGN_GAP_SECONDS: '0' },
  },
}));
