import { unseal } from '@countersign/audit/chain';
import type { EventData } from '@countersign/contracts/event';
import { limits } from '@countersign/contracts/limits';
import type { Notice } from '@countersign/contracts/notice';
import type { Output } from '@countersign/contracts/operations';
import { Conditions } from '../conditions';
import type { Statement } from '../database';
import type { Reads } from '../reads';
import { stateFrom } from '../states';

const UNANSWERED = `SELECT id, kind, position FROM notices WHERE open AND NOT acknowledged AND position > $1
  ORDER BY position LIMIT ${limits.pageSize}`;
const COUNTS = `SELECT kind, count(*) AS open, count(*) FILTER (WHERE unrouted AND NOT acknowledged) AS unrouted,
    count(*) FILTER (WHERE undelivered AND NOT acknowledged) AS undelivered
  FROM notices WHERE open GROUP BY kind`;
const LAST_REFUSAL = `SELECT event FROM events WHERE task_id = $1 AND position < $2 AND type = 'claim.refused'
  ORDER BY position DESC LIMIT 1`;

const noticesOf = async (reads: Reads, statement: Statement): Promise<Notice[]> =>
  (await reads.query<{ state: string }>(statement)).map(({ state }) => stateFrom<Notice>(state));

export const findNotices = (reads: Reads, ids: string[]): Promise<Notice[]> =>
  noticesOf(reads, { text: 'SELECT state FROM notices WHERE id = ANY($1)', values: [ids] });

/** The notices that a webhook has not taken, newest first. */
export function readUndelivered(reads: Reads, before: number | undefined, limit: number): Promise<Notice[]> {
  const where = new Conditions().and('position < ?', before);
  const text = `SELECT state FROM notices WHERE undelivered AND ${where} ORDER BY position DESC LIMIT ${where.parameter(limit)}`;
  return noticesOf(reads, { text, values: where.values });
}

export const readUnanswered = (reads: Reads, after: number): Promise<Output<'list_unanswered_notices'>['notices']> =>
  reads.query({ text: UNANSWERED, values: [after] });

export const countOpenNotices = (reads: Reads): Promise<Output<'count_notices'>['kinds']> =>
  reads.query({ text: COUNTS });

/** The last time that a gate refused a claim of the notice's task, before the notice was opened. */
export async function readRefusalBefore(
  reads: Reads,
  { task_id, position }: Notice,
): Promise<EventData<'claim.refused'> | undefined> {
  const [row] = await reads.query<{ event: string }>({ text: LAST_REFUSAL, values: [task_id, position] });
  return row && (unseal(row.event).data as EventData<'claim.refused'>);
}
