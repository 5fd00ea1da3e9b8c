import { Injectable } from '@nestjs/common';
import { Database } from './database';

/** In order, so that two replicas lock rows alike. */
const SAVE = `INSERT INTO countersign.token_uses
  SELECT id, to_timestamp(ms / 1000) FROM unnest($1::text[], $2::float8[]) AS use (id, ms) ORDER BY id
  ON CONFLICT (token_id) DO UPDATE SET used_at = greatest(token_uses.used_at, excluded.used_at)`;

/** A recent row may be that of a token which this replica has yet to hear of. */
const FORGET = `DELETE FROM countersign.token_uses WHERE used_at < now() - interval '1 day' AND token_id <> ALL($1)`;

@Injectable()
export class TokenUseStore {
  constructor(private readonly database: Database) {}

  async save(uses: Map<string, number>): Promise<void> {
    await this.database.query({ text: SAVE, values: [[...uses.keys()], [...uses.values()]] });
  }

  async read(ids: string[]): Promise<Map<string, string>> {
    const text = 'SELECT token_id, used_at FROM countersign.token_uses WHERE token_id = ANY($1)';
    const rows = await this.database.query<{ token_id: string; used_at: Date }>({ text, values: [ids] });
    return new Map(rows.map(({ token_id, used_at }) => [token_id, used_at.toISOString()]));
  }

  async forget(butOf: string[]): Promise<void> {
    await this.database.query({ text: FORGET, values: [butOf] });
  }
}
