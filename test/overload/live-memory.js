// Preloaded into each service, with --expose-gc. On SIGUSR2 it logs what a full collection leaves.
import { readdirSync } from 'node:fs';

process.on('SIGUSR2', () => {
  globalThis.gc();
  const { heapUsed, external, rss } = process.memoryUsage();
  const descriptors = readdirSync('/proc/self/fd').length;
  console.log(JSON.stringify({ sampled: Date.now(), live: heapUsed + external, rss, descriptors }));
});
