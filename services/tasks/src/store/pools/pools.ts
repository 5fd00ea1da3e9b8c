import type { Output } from '@countersign/contracts/operations';
import { Injectable } from '@nestjs/common';
import { Database } from '../database';
import { readFreshProgress } from './progress';
import { Reads } from '../reads';

export interface WaitingClaims {
  pool: string;
  project: string;
  claims: number;
}

/** Any other claimed task waits for a reviewer. */
const WAITING = `SELECT pool, project, count(*) AS claims FROM tasks
  WHERE status = 'claimed' AND NOT awaits_review GROUP BY pool, project`;

const NEEDED = `WITH waiting AS (${WAITING}), incidents AS (
    SELECT DISTINCT ON (pool, project) pool, project, id, open FROM notices
    WHERE pool IS NOT NULL ORDER BY pool, project, position DESC
  )
  SELECT pool, project, coalesce(claims, 0) AS claims, id, open FROM waiting FULL JOIN incidents USING (pool, project)
  WHERE claims > 0 OR open`;

/** Each step finds the next name in an index, so the number of tasks does not matter. */
const NAMED = `WITH RECURSIVE named (pool) AS (
    SELECT min(pool) FROM countersign.tasks WHERE pool <> 'default'
    UNION ALL SELECT (SELECT min(pool) FROM countersign.tasks WHERE pool <> 'default' AND pool > named.pool)
    FROM named WHERE pool IS NOT NULL
  ) SELECT pool FROM named WHERE pool IS NOT NULL`;

export const waitingClaims = (reads: Reads): Promise<WaitingClaims[]> => reads.query({ text: WAITING });

/** For each project, the pools that have its claims to run, or an open incident. */
export async function neededPools(reads: Reads): Promise<Output<'list_needed_pools'>['pools']> {
  const rows = await reads.query<WaitingClaims & { id: string | null; open: boolean }>({ text: NEEDED });
  return rows.map(({ id, open, ...needed }) => ({ ...needed, last_incident: id ? { id, open } : undefined }));
}

/** What the pools have of all projects together, which the gauges and the start of the service need. */
@Injectable()
export class AllPools {
  constructor(private readonly database: Database) {}

  /** Those that tasks name, besides `default`. */
  async named(): Promise<string[]> {
    return (await this.database.query<{ pool: string }>({ text: NAMED })).map(({ pool }) => pool);
  }

  waiting(): Promise<WaitingClaims[]> {
    return waitingClaims(new Reads(this.database, 'everything'));
  }

  heard(): ReturnType<typeof readFreshProgress> {
    return readFreshProgress(this.database);
  }
}
