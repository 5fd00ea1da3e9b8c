import type { Output, Parsed } from '@countersign/contracts/operations';
import { Injectable } from '@nestjs/common';
import { type Call, Handles } from '../handles';
import { Database } from '../../store/database';
import { readOverdue } from '../../store/notices/overdue';
import { WAITING_BY_POOL } from '../../store/waiting-claims';

const NEEDED_POOLS = `WITH waiting AS (${WAITING_BY_POOL}), incidents AS (
    SELECT DISTINCT ON (pool) pool, id, open FROM countersign.notices WHERE pool IS NOT NULL ORDER BY pool, position DESC
  )
  SELECT pool, coalesce(claims, 0) AS claims, id, open FROM waiting FULL JOIN incidents USING (pool)
  WHERE claims > 0 OR open`;

/** What the escalation service looks at to find what nobody has been told of yet. */
@Injectable()
export class WatchQueries {
  constructor(private readonly database: Database) {}

  @Handles('list_overdue')
  async overdue(seconds: Parsed<'list_overdue'>, { reads }: Call): Promise<Output<'list_overdue'>> {
    return { overdue: await readOverdue(reads, seconds) };
  }

  @Handles('list_needed_pools')
  async pools(): Promise<Output<'list_needed_pools'>> {
    type Row = { pool: string; claims: number; id: string | null; open: boolean };
    const rows = await this.database.query<Row>({ text: NEEDED_POOLS });
    return {
      pools: rows.map(({ pool, claims, id, open }) => ({ pool, claims, last_incident: id ? { id, open } : undefined })),
    };
  }
}
