import { GENESIS_HASH, type Head, type SealedEvent } from '@countersign/audit/chain';
import type { Claim } from '@countersign/contracts/claim';
import type { Notice } from '@countersign/contracts/notice';
import type { Task } from '@countersign/contracts/task';
import { type Connections, isRefusal } from './database';
import { type IdempotencyKey, keysTable } from './idempotency';
import { claimsTable, noticesTable, type StoredTask, tasksTable } from './projections';
import { Table } from './table';

export interface Changes {
  events: SealedEvent[];
  tasks: StoredTask[];
  claims: { task: Task; claim: Claim }[];
  notices: Notice[];
  keys: IdempotencyKey[];
}

const eventsTable = new Table<SealedEvent>('events', {
  position: ['bigint', ({ event }) => event.position],
  time: ['timestamptz', ({ event }) => event.time],
  type: ['text', ({ event }) => event.type],
  task_id: ['text', ({ event }) => event.subject],
  actor: ['text', ({ event }) => event.actor],
  hash: ['text', ({ hash }) => hash],
  event: ['text', ({ text }) => text],
});

const HEAD_HASH = `coalesce((SELECT hash FROM countersign.events ORDER BY position DESC LIMIT 1), '${GENESIS_HASH}')`;

const STANDING = `SELECT ${HEAD_HASH} = $1 AS current, (SELECT last_value FROM countersign.turns) AS turns,
  date_part('epoch', clock_timestamp()) * 1000 AS time`;

/** A server that is set to answer before it has written its log could lose what was acknowledged. */
const DURABLY = `CASE current_setting('synchronous_commit') WHEN 'off' THEN set_config('synchronous_commit', 'on', true) END`;

interface Standing {
  /** Whether the head was still the one given. */
  current: boolean;
  /** How many turns have been asked for. */
  turns: number;
  /** By Postgres's clock, in milliseconds. */
  time: number;
}

/**
 * One statement, and so one round trip and one fsync. Two replicas that both see the old head collide on the first
 * position; every other insert waits for the events, so the loser holds nothing that the winner needs.
 */
function appendSql(): string {
  let next = 2 + eventsTable.width;
  const dependents = [tasksTable, claimsTable, noticesTable, keysTable].map((table) => {
    const insert = table.insert(next, '(SELECT count(*) > 0 FROM appended)');
    next += table.width;
    return `${table.name} AS (${insert})`;
  });
  return `WITH appended AS (${eventsTable.insert(2, `${HEAD_HASH} = $1`)} RETURNING 1), ${dependents.join(', ')}
    ${STANDING}, ${DURABLY}`;
}

const APPEND = appendSql();

/** Stores the changes only if `head` is still the head. Answers with undefined when it is not. */
export async function append(database: Connections, head: Head, changes: Changes): Promise<Standing | undefined> {
  const statement =
    changes.events.length === 0
      ? { name: 'check-head', text: STANDING, values: [head.hash] }
      : {
          name: 'append',
          text: APPEND,
          values: [
            head.hash,
            ...eventsTable.values(changes.events),
            ...tasksTable.values(changes.tasks),
            ...claimsTable.values(changes.claims),
            ...noticesTable.values(changes.notices),
            ...keysTable.values(changes.keys),
          ],
        };
  try {
    const [row] = await database.query<Standing>(statement);
    return row?.current ? row : undefined;
  } catch (error) {
    if (isRefusal(error) && error.constraint === 'events_pkey') return undefined;
    throw error;
  }
}

export const askForTurn = (database: Connections): Promise<unknown> =>
  database.query({ text: `SELECT nextval('countersign.turns')` });
