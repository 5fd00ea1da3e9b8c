import { Injectable } from '@nestjs/common';
import { Database } from '../database';

/** After this long a pool is asked again, since it may have missed the last time, or a followed branch has moved. */
export const ASK_AGAIN_MS = 600_000;

const ADD = `INSERT INTO countersign.early_runs VALUES ($1, $2, now(), $3)
  ON CONFLICT (pool, id) DO UPDATE SET time = excluded.time
  WHERE early_runs.time < now() - interval '${ASK_AGAIN_MS} ms' RETURNING 1`;
const REPOSITORY = 'SELECT repository FROM countersign.early_runs WHERE pool = $1 AND id = $2';
const FORGET = `DELETE FROM countersign.early_runs WHERE time < now() - interval '1 hour'`;

@Injectable()
export class EarlyRunStore {
  constructor(private readonly database: Database) {}

  /** Answers whether the pool is to be asked. Of replicas that want the same at once, one hears that it is. */
  async add(pool: string, id: string, repository: string): Promise<boolean> {
    return (await this.database.query({ text: ADD, values: [pool, id, repository] })).length > 0;
  }

  async repositoryOf(pool: string, id: string): Promise<string | undefined> {
    return (await this.database.query<{ repository: string }>({ text: REPOSITORY, values: [pool, id] }))[0]?.repository;
  }

  async forgetOld(): Promise<void> {
    await this.database.query({ text: FORGET });
  }
}
