import { parentPort } from 'node:worker_threads';
import { ambiguousGuard } from '@countersign/repo/shell/ambiguous-guard';

parentPort?.on('message', async (scripts: string[]) =>
  parentPort?.postMessage(await Promise.all(scripts.map(ambiguousGuard))),
);
