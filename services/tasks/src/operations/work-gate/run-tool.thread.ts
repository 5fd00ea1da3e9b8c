import { parentPort } from 'node:worker_threads';
import { runTool } from '@countersign/work-gate/tools';

parentPort?.on('message', (job: Parameters<typeof runTool>) => parentPort?.postMessage(runTool(...job)));
