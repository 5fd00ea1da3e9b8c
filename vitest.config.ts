import { defineConfig } from 'vitest/config';

export default defineConfig({
  resolve: { tsconfigPaths: true },
  oxc: { decorator: { legacy: true, emitDecoratorMetadata: true } },
  test: {
    include: ['{libs,services,test,deploy}/**/*.spec.ts'],
    exclude: ['**/node_modules', '**/fixtures'],
    globalSetup: ['test/support/private-programs.ts', 'test/support/shared-postgres.ts'],
    // Most tests wait on servers and sandboxes, so they overlap well even on two cores.
    maxWorkers: 3,
    testTimeout: 60_000,
    hookTimeout: 120_000,
  },
});
