import type { Output, Parsed } from '@countersign/contracts/operations';
import type { Bookmark } from '@countersign/contracts/operations/reconciler';
import { Injectable } from '@nestjs/common';
import { Handles } from '../handles';
import { Database } from '../../store/database';
import { IS_FOLLOWED } from './board-queries';

const READ = `SELECT (SELECT bookmark FROM countersign.bookmarks WHERE repository = $1),
  (SELECT state::json #>> '{claims,-1,commit}' FROM countersign.tasks WHERE repository = $1 AND ${IS_FOLLOWED}
    ORDER BY status_since DESC LIMIT 1) AS commit`;
const SAVE = `INSERT INTO countersign.bookmarks VALUES ($1, $2)
  ON CONFLICT (repository) DO UPDATE SET bookmark = excluded.bookmark`;

/** How far the reconciler has followed each repository. They are kept beside the log, so that a restore rewinds both. */
@Injectable()
export class Bookmarks {
  constructor(private readonly database: Database) {}

  @Handles('read_bookmark')
  async read({ repository }: Parsed<'read_bookmark'>): Promise<Output<'read_bookmark'>> {
    const [row] = await this.database.query<{ bookmark: Bookmark | null; commit: string | null }>({
      text: READ,
      values: [repository],
    });
    return { bookmark: row?.bookmark ?? undefined, commit: row?.commit ?? undefined };
  }

  @Handles('save_bookmark')
  async save({ repository, bookmark }: Parsed<'save_bookmark'>): Promise<Output<'save_bookmark'>> {
    await this.database.query({ text: SAVE, values: [repository, JSON.stringify(bookmark)] });
    return {};
  }
}
