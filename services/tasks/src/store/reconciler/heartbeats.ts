import { limits } from '@countersign/contracts/limits';
import { Injectable } from '@nestjs/common';
import { Database } from '../database';

/** Like an event, a heartbeat is never dated much later than Postgres's clock, or it could prolong a lease by any amount. */
const SAVE = `INSERT INTO countersign.heartbeats VALUES ($1, least($2, date_trunc('milliseconds', now()) + interval '1 s'))
  ON CONFLICT (task_id) DO UPDATE SET time = excluded.time`;

/** A heartbeat speaks only for the spell of work in which it was sent. */
const COUNTS = `tasks.id = heartbeats.task_id AND status = 'in_progress' AND status_since <= time`;

const FORGET = `DELETE FROM countersign.heartbeats
  WHERE time < $1 AND NOT EXISTS (SELECT FROM countersign.tasks WHERE ${COUNTS})`;

const SILENT = `SELECT position, task_id, time FROM countersign.heartbeats JOIN countersign.tasks ON ${COUNTS}
  WHERE time < $1 AND lease_ends IS NULL AND position > $2 ORDER BY position LIMIT ${limits.pageSize}`;

/** After an outage, this is how long workers have at most to be heard from before any lease lapses. */
const GRACE_SECONDS = 60;

const LEASE_SECONDS = `(state::json #>> '{lease,seconds}')::float8`;

/** It goes by Postgres's clock, so that a replica whose own runs ahead takes nobody's task away. */
const HAS_LAPSED = `lease_ends <= now() AND NOT EXISTS (
  SELECT FROM countersign.heartbeats WHERE task_id = id AND time + ${LEASE_SECONDS} * interval '1 s' > now())`;

const LAPSED = `SELECT position, id AS task_id, lease_ends FROM countersign.tasks
  WHERE ${HAS_LAPSED} AND position > $1 AND least(${LEASE_SECONDS}, ${GRACE_SECONDS}) <= $2
  ORDER BY position LIMIT ${limits.pageSize}`;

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

  async latest(taskId: string): Promise<string | undefined> {
    const text = 'SELECT time FROM countersign.heartbeats WHERE task_id = $1';
    const [row] = await this.database.query<{ time: Date }>({ text, values: [taskId] });
    return row?.time.toISOString();
  }

  /** For the reconciler: a page of the tasks, in any project, whose leases no heartbeat has kept from running out. */
  lapsed(after: number, steadySeconds: number): Promise<{ position: number; task_id: string; lease_ends: Date }[]> {
    return this.database.query({ text: LAPSED, values: [after, steadySeconds] });
  }

  async hasLapsed(taskId: string): Promise<boolean> {
    const text = `SELECT FROM countersign.tasks WHERE id = $1 AND ${HAS_LAPSED}`;
    return (await this.database.query({ text, values: [taskId] })).length > 0;
  }

  async forgetSpent(before: Date): Promise<void> {
    await this.database.query({ text: FORGET, values: [before] });
  }
}
