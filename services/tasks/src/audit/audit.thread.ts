import { parentPort, workerData } from 'node:worker_threads';
import pg from 'pg';
import { checkLog } from './check-log';

const jobs = { checkLog };

export type Jobs = typeof jobs;

const { url, job, input } = workerData as { url: string; job: keyof Jobs; input: never };

pg.types.setTypeParser(pg.types.builtins.INT8, Number);
const client = new pg.Client({ connectionString: url, keepAlive: true });
await client.connect();
await client.query('BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY');
const result = await jobs[job](client, input);
await client.end();
parentPort?.postMessage(result);
