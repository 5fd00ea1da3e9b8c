import type { Output } from '@countersign/contracts/operations';
import type { Bookmark } from '@countersign/contracts/operations/reconciler';
import { Injectable } from '@nestjs/common';
import { Database } from '../database';
import { IS_FOLLOWED } from './board';

const READ = `SELECT (SELECT bookmark FROM countersign.bookmarks WHERE repository = $1),
  (SELECT state::json #>> '{claims,-1,commit}' FROM countersign.tasks WHERE repository = $1 AND ${IS_FOLLOWED}
    ORDER BY status_since DESC LIMIT 1) AS commit`;
const SAVE = `INSERT INTO countersign.bookmarks VALUES ($1, $2)
  ON CONFLICT (repository) DO UPDATE SET bookmark = excluded.bookmark`;

@Injectable()
export class BookmarkStore {
  constructor(private readonly database: Database) {}

  /** With the commit of the repository's latest verified work. */
  async read(repository: string): Promise<Output<'read_bookmark'>> {
    type Row = { bookmark: Bookmark | null; commit: string | null };
    const [row] = await this.database.query<Row>({ text: READ, values: [repository] });
    return { bookmark: row?.bookmark ?? undefined, commit: row?.commit ?? undefined };
  }

  async save(repository: string, bookmark: Bookmark): Promise<void> {
    await this.database.query({ text: SAVE, values: [repository, JSON.stringify(bookmark)] });
  }
}
