import { parentPort, workerData } from 'node:worker_threads';
import pg from 'pg';
import { checkLog } from './check-log';
import { checkProjections } from './check-projections';
import { rebuildProjections } from './rebuild-projections';

const jobs = {
  checkLog,
  checkProjections,
  rebuildProjections: async (snapshot: pg.ClientBase, actor: string): Promise<number> =>
    rebuildProjections(snapshot, await connect(), actor),
};

export type Jobs = typeof jobs;

const { url, job, input } = workerData as { url: string; job: keyof Jobs; input: never };
const clients: pg.Client[] = [];

async function connect(): Promise<pg.Client> {
  const client = new pg.Client({
    connectionString: url,
    pipeline: true,
    keepAlive: true,
    connectionTimeoutMillis: 10_000,
  });
  clients.push(client);
  await client.connect();
  return client;
}

pg.types.setTypeParser(pg.types.builtins.INT8, Number);
const snapshot = await connect();
// A cursor that starts at once follows an index, where another would sort the whole log on disk.
await snapshot.query('BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SET LOCAL cursor_tuple_fraction = 0');
const result = await jobs[job](snapshot, input);
await Promise.all(clients.map((client) => client.end()));
parentPort?.postMessage(result);
