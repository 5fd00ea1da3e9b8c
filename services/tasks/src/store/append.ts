import { GENESIS_HASH, type Head, type SealedEvent } from '@countersign/audit/chain';
import type { Claim } from '@countersign/contracts/claim';
import type { Notice } from '@countersign/contracts/notice';
import type { Task } from '@countersign/contracts/task';
import { type Connections, isRefusal, type Statement } from './database';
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
  project: ['text', ({ event }) => event.project],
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

/** The tables beside the events, under the names that their rows have in `Changes`. */
const DEPENDENTS = { tasks: tasksTable, claims: claimsTable, notices: noticesTable, keys: keysTable };
type Dependent = keyof typeof DEPENDENTS;

/**
 * One statement, and so one round trip and one fsync. Two replicas that both see the old head collide on the first
 * position; every other insert waits for the events, so the loser holds nothing that the winner needs.
 */
function appendSql(written: Dependent[]): string {
  let next = 2 + eventsTable.width;
  const inserts = written.map((name) => {
    const insert = DEPENDENTS[name].insert(next, '(SELECT count(*) > 0 FROM appended)');
    next += DEPENDENTS[name].width;
    return `, ${name} AS (${insert})`;
  });
  return `WITH appended AS (${eventsTable.insert(2, `${HEAD_HASH} = $1`)} RETURNING 1)${inserts.join('')}
    ${STANDING}, ${DURABLY}`;
}

const statements = new Map<string, string>();

/** Names only the tables that get rows, since Postgres takes as long to ready an insert as to make a few. */
function statementFor(head: Head, changes: Changes): Statement {
  if (changes.events.length === 0) return { name: 'check-head', text: STANDING, values: [head.hash] };
  const written = (Object.keys(DEPENDENTS) as Dependent[]).filter((name) => changes[name].length > 0);
  const name = `append-${written.join('-')}`;
  const text = statements.get(name) ?? appendSql(written);
  statements.set(name, text);
  const rows = written.flatMap((table) => DEPENDENTS[table].values(changes[table] as never[]));
  return { name, text, values: [head.hash, ...eventsTable.values(changes.events), ...rows] };
}

/** Stores the changes only if `head` is still the head and their keys are new. Otherwise it answers with the obstacle. */
export async function append(database: Connections, head: Head, changes: Changes): Promise<Standing | 'head' | 'key'> {
  try {
    const [row] = await database.query<Standing>(statementFor(head, changes));
    return row?.current ? row : 'head';
  } catch (error) {
    if (isRefusal(error) && error.constraint === 'events_pkey') return 'head';
    if (isRefusal(error) && error.constraint === 'idempotency_keys_pkey') return 'key';
    throw error;
  }
}

export const askForTurn = (database: Connections): Promise<unknown> =>
  database.query({ text: `SELECT nextval('countersign.turns')` });
