import { limits } from '@countersign/contracts/limits';
import type { Output, Parsed } from '@countersign/contracts/operations';
import { Injectable } from '@nestjs/common';
import { type Call, Handles } from '../handles';
import { Writer } from '../../log/writer';
import { Database } from '../../store/database';

/** A heartbeat speaks only for the spell of work in which it was sent. */
const COUNTS = `tasks.id = heartbeats.task_id AND status = 'in_progress' AND status_since <= time`;

const FORGET = `DELETE FROM countersign.heartbeats
  WHERE time < $1 AND NOT EXISTS (SELECT FROM countersign.tasks WHERE ${COUNTS})`;

const SILENT = `SELECT position, task_id, time FROM countersign.heartbeats JOIN countersign.tasks ON ${COUNTS}
  WHERE time < $1 AND position > $2 ORDER BY position LIMIT ${limits.pageSize}`;

@Injectable()
export class Heartbeats {
  constructor(
    private readonly database: Database,
    private readonly writer: Writer,
  ) {}

  @Handles('list_silent_tasks')
  async silent({ seconds, cursor = 0 }: Parsed<'list_silent_tasks'>): Promise<Output<'list_silent_tasks'>> {
    // A silence counts only if there was someone to hear a heartbeat all through it.
    if (process.uptime() < seconds) return { items: [] };
    const since = new Date(Date.now() - seconds * 1000);
    if (cursor === 0) await this.database.query({ text: FORGET, values: [since] });
    const rows = await this.database.query<{ position: number; task_id: string; time: Date }>({
      text: SILENT,
      values: [since, cursor],
    });
    return {
      items: rows.map(({ task_id, time }) => ({ task_id, last_heartbeat: time.toISOString() })),
      next_cursor: rows[limits.pageSize - 1]?.position,
    };
  }

  /** Heartbeats are not in the log, so the rule cannot see one that has come since the reconciler looked. */
  @Handles('mark_abandoned')
  async markAbandoned(input: Parsed<'mark_abandoned'>, call: Call): Promise<Output<'mark_abandoned'>> {
    const text = 'SELECT FROM countersign.heartbeats WHERE task_id = $1 AND time > $2';
    const later = await this.database.query({ text, values: [input.task_id, input.last_heartbeat] });
    return later.length > 0 ? { acted: false } : this.writer.submit('mark_abandoned', input, call);
  }
}
