import { GENESIS_HASH, type Head, unseal } from '@countersign/audit/chain';
import type { DomainEvent } from '@countersign/contracts/event';
import type { Task } from '@countersign/contracts/task';
import { evolve } from '@countersign/domain/evolve';
import { installationEventTypes } from '@countersign/domain/installation';
import { Conditions } from './conditions';
import type { Connections } from './database';
import { Reads } from './reads';

export interface EventRow {
  position: number;
  type: string;
  project: string;
  task_id: string | null;
  event: string;
}

export interface EventRange {
  after: number;
  upTo?: number;
  task_id?: string;
  type?: string;
  limit?: number;
}

export function listEvents(reads: Reads, { after, upTo, task_id, type, limit }: EventRange): Promise<EventRow[]> {
  const where = new Conditions()
    .and('position > ?', after)
    .and('position <= ?', upTo)
    .and('task_id = ?', task_id)
    .and('type = ?', type);
  const text = `SELECT position, type, project, task_id, event FROM events
    WHERE ${where} ORDER BY position LIMIT ${where.parameter(limit ?? null)}`;
  return reads.query({ text, values: where.values });
}

/** For the log and the relay, which serve every project. */
export const readEvents = (database: Connections, range: EventRange): Promise<EventRow[]> =>
  listEvents(new Reads(database, 'everything'), range);

export async function readHead(database: Connections): Promise<Head> {
  const text = 'SELECT position, hash FROM countersign.events ORDER BY position DESC LIMIT 1';
  const [head] = await database.query<Head>({ name: 'read-head', text });
  return head ?? { position: 0, hash: GENESIS_HASH };
}

/** A task as it was at a position of the log. */
export async function replayTask(database: Connections, task_id: string, upTo: number): Promise<Task | undefined> {
  const rows = await readEvents(database, { after: 0, upTo, task_id });
  return rows.reduce<Task | undefined>((task, { event }) => evolve(task, unseal(event)), undefined);
}

/** Only the log has the reason: a task's stored state leaves it out. */
export async function readCancellation(reads: Reads, { id, position }: Task): Promise<Task['cancellation']> {
  const [row] = await listEvents(reads, { after: position, task_id: id, type: 'task.cancelled' });
  const event = row && unseal(row.event);
  return event?.type === 'task.cancelled' ? { by: event.actor, reason: event.data.reason } : undefined;
}

export async function readInstallationEvents(database: Connections, upTo: number): Promise<DomainEvent[]> {
  const text = 'SELECT event FROM countersign.events WHERE type = ANY($1) AND position <= $2 ORDER BY position';
  const rows = await database.query<{ event: string }>({ text, values: [installationEventTypes, upTo] });
  return rows.map(({ event }) => unseal(event));
}

/** From a position on, that one included: whom each event is about, and the text of those that change the installation. */
export function readTouched(
  database: Connections,
  from: number,
  limit: number,
): Promise<(Head & { task_id: string | null; event: string | null })[]> {
  const text = `SELECT position, hash, task_id, CASE WHEN type = ANY($3) THEN event END AS event
    FROM countersign.events WHERE position >= $1 ORDER BY position LIMIT $2`;
  return database.query({ text, values: [from, limit, installationEventTypes] });
}
