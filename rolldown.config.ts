import { chmodSync, cpSync, readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { defineConfig } from 'rolldown';
import manifest from './package.json' with { type: 'json' };
import { buildProbes } from './scripts/build-probes';
import { stableShapes } from './scripts/stable-shapes';

/** A file named `x.thread.ts` runs in a worker thread, so it is an entry of its own: `dist/x.thread.js`. */
const threads = ['libs', 'services']
  .flatMap((top) => readdirSync(top, { recursive: true, encoding: 'utf8' }).map((path) => join(top, path)))
  .filter((path) => path.endsWith('.thread.ts'));

/** Bundled code starts in a quarter of the time. These packages read their own files, so they stay outside. */
const readOwnFiles = /tree-sitter|ast-grep|node-pg-migrate/;

/** Nest and pg load these only for features that Countersign does not use. */
const optionalPeers =
  /^(@nestjs\/(websockets|platform-express)|@fastify\/(static|view|multipart|cookie)|class-(validator|transformer)|@grpc\/|kafkajs|mqtt|ioredis|amqp|pg-native)/;

export default defineConfig({
  input: {
    countersign: 'services/cli/src/main.ts',
    client: 'services/cli/src/package-exports.ts',
    ...Object.fromEntries(threads.map((path) => [basename(path, '.ts'), path])),
  },
  platform: 'node',
  tsconfig: 'tsconfig.json',
  external: [optionalPeers, ...Object.keys(manifest.dependencies).filter((name) => readOwnFiles.test(name))],
  checks: { circularDependency: true },
  // An import cycle in our own code fails the build. Those inside packages are not ours to mend.
  onLog(level, log, report) {
    if (log.code !== 'CIRCULAR_DEPENDENCY') report(level, log);
    else if (!log.message.includes('node_modules')) report('error', log);
  },
  plugins: [
    stableShapes,
    {
      name: 'migrations',
      writeBundle: () => cpSync('services/tasks/migrations', 'dist/migrations', { recursive: true }),
    },
    // A global install links to this file, and npm makes it executable only once.
    { name: 'program', writeBundle: () => chmodSync('dist/countersign.js', 0o755) },
    { name: 'probes', writeBundle: () => buildProbes('dist/probes') },
  ],
  output: { dir: 'dist', format: 'esm', cleanDir: true, keepNames: true },
});
