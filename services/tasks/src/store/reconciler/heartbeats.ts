import { limits } from '@countersign/contracts/limits';
import { Injectable } from '@nestjs/common';
import { Database } from '../database';

const SAVE =
  'INSERT INTO countersign.heartbeats VALUES ($1, $2) ON CONFLICT (task_id) DO UPDATE SET time = excluded.time';

/** A heartbeat speaks only for the spell of work in which it was sent. */
const COUNTS = `tasks.id = heartbeats.task_id AND status = 'in_progress' AND status_since <= time`;

const FORGET = `DELETE FROM countersign.heartbeats
  WHERE time < $1 AND NOT EXISTS (SELECT FROM countersign.tasks WHERE ${COUNTS})`;

const SILENT = `SELECT position, task_id, time FROM countersign.heartbeats JOIN countersign.tasks ON ${COUNTS}
  WHERE time < $1 AND position > $2 ORDER BY position LIMIT ${limits.pageSize}`;

@Injectable()
export class HeartbeatStore {
  constructor(private readonly database: Database) {}

  async save(taskId: string, time: Date): Promise<void> {
    await this.database.query({ text: SAVE, values: [taskId, time] });
  }

  async hasAfter(taskId: string, time: string): Promise<boolean> {
    const text = 'SELECT FROM countersign.heartbeats WHERE task_id = $1 AND time > $2';
    return (await this.database.query({ text, values: [taskId, time] })).length > 0;
  }

  /** For the reconciler: a page of the tasks in progress, in any project, that have been silent since then. */
  silentSince(since: Date, after: number): Promise<{ position: number; task_id: string; time: Date }[]> {
    return this.database.query({ text: SILENT, values: [since, after] });
  }

  async forgetSpent(before: Date): Promise<void> {
    await this.database.query({ text: FORGET, values: [before] });
  }
}
