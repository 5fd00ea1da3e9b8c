import { BASE_RUN_SECONDS, MOST_BASE_RUNS } from '@countersign/contracts/base-run';
import { Injectable } from '@nestjs/common';
import { Database } from '../database';

const IS_FRESH = `time > now() - interval '${BASE_RUN_SECONDS} s'`;

const SAVE = `INSERT INTO countersign.base_runs VALUES ($1, $2, now(), $3)
  ON CONFLICT (pool, key) DO UPDATE SET time = excluded.time, content = excluded.content`;
const READ = `SELECT content FROM countersign.base_runs
  WHERE pool = $1 AND key = ANY ($2::text[]) AND ${IS_FRESH} ORDER BY time DESC LIMIT 1`;
const FORGET = `DELETE FROM countersign.base_runs WHERE (pool, key) IN (
    SELECT pool, key FROM (
      SELECT pool, key, time, row_number() OVER (PARTITION BY pool ORDER BY time DESC) AS place
      FROM countersign.base_runs
    ) AS runs WHERE place > ${MOST_BASE_RUNS} OR NOT ${IS_FRESH}
  )`;

@Injectable()
export class BaseRunStore {
  constructor(private readonly database: Database) {}

  async save(pool: string, key: string, content: Buffer): Promise<void> {
    await this.database.query({ text: SAVE, values: [pool, key, content] });
  }

  async read(pool: string, keys: string[]): Promise<Buffer | undefined> {
    return (await this.database.query<{ content: Buffer }>({ text: READ, values: [pool, keys] }))[0]?.content;
  }

  async forgetOld(): Promise<void> {
    await this.database.query({ text: FORGET });
  }
}
