import type { Connections } from './database';

/** After this long a pool is asked again, since it may have missed the last time, or a followed branch has moved. */
export const ASK_AGAIN_MS = 600_000;

const ADD = `INSERT INTO countersign.early_runs VALUES ($1, $2, now(), $3)
  ON CONFLICT (pool, id) DO UPDATE SET time = excluded.time
  WHERE early_runs.time < now() - interval '${ASK_AGAIN_MS} ms' RETURNING 1`;
const REPOSITORY = 'SELECT repository FROM countersign.early_runs WHERE pool = $1 AND id = $2';
const FORGET = `DELETE FROM countersign.early_runs WHERE time < now() - interval '1 hour'`;

/** Answers whether the pool is to be asked. Of replicas that want the same at once, one hears that it is. */
export const addEarlyRun = async (
  database: Connections,
  pool: string,
  id: string,
  repository: string,
): Promise<boolean> => (await database.query({ text: ADD, values: [pool, id, repository] })).length > 0;

export const repositoryOfEarlyRun = async (
  database: Connections,
  pool: string,
  id: string,
): Promise<string | undefined> =>
  (await database.query<{ repository: string }>({ text: REPOSITORY, values: [pool, id] }))[0]?.repository;

export async function forgetOldEarlyRuns(database: Connections): Promise<void> {
  await database.query({ text: FORGET });
}
