import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'rolldown';

const SOURCE = fileURLToPath(new URL('../services/verifier/src/runners/probes', import.meta.url));

/** Each is a bundle of its own, since it is loaded alone into somebody else's process. */
const ENTRIES = {
  'preload.cjs': 'node/preload.ts',
  'bun-preload.cjs': 'node/bun-preload.ts',
  'playwright-reporter.cjs': 'node/playwright-reporter.ts',
  'vitest-set-up.mjs': 'node/vitest-set-up.ts',
  'wrapper.cjs': 'wrappers/main.ts',
};

/** Writes the files that the verifier mounts in a sandbox to watch test runners. */
export async function buildProbes(folder: string): Promise<void> {
  for (const [name, entry] of Object.entries(ENTRIES)) {
    await build({
      input: join(SOURCE, entry),
      platform: 'node',
      // The probes run in the project's Node, which may be older than ours.
      transform: { target: 'node16' },
      logLevel: 'silent',
      output: { file: join(folder, name), format: name.endsWith('.mjs') ? 'esm' : 'cjs', strict: true },
    });
  }
  for (const part of ['python', 'shell', 'ruby', 'php', 'jvm'])
    cpSync(join(SOURCE, part), join(folder, part), { recursive: true });
}
