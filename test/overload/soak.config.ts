import { defineConfig, mergeConfig } from 'vitest/config';
import usual from '../../vitest.config.ts';

export default defineConfig((env) => {
  const config = mergeConfig(usual(env), { test: { testTimeout: 30 * 60_000 } });
  return { ...config, test: { ...config.test, include: ['test/overload/*.soak.ts'] } };
});
