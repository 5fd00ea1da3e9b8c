import { seal } from '@countersign/audit/chain';
import type { EventData } from '@countersign/contracts/event';
import { excerpt } from '@countersign/contracts/excerpt';
import type pg from 'pg';
import { INSTALLATION } from '@countersign/contracts/project';
import { append } from '../append';
import type { Connections, Statement } from '../database';
import { readHead } from '../events';
import { drifts } from './check-projections';
import { type Projection, projections } from './projected';
import { replay } from './replay';

/** Commands wait while a batch is replaced, so it is small. */
const BATCH = 500;
/** An id that was planted in a table can be of any length, and the event must stay within its limit. */
const NAMED = 20;
const ID_LENGTH = 300;

/** Moves the head, so that no replica can store what it decided on the rows from before. Each then drops its cache. */
async function record(client: pg.ClientBase, actor: string, data: EventData<'projections.repaired'>): Promise<void> {
  const transaction = { query: async (statement: Statement) => (await client.query(statement)).rows } as Connections;
  const head = await readHead(transaction);
  const { rows } = await client.query<{ now: Date }>('SELECT clock_timestamp() AS now');
  const time = (rows[0] as { now: Date }).now.toISOString();
  const position = head.position + 1;
  const event = seal({ type: 'projections.repaired', project: INSTALLATION, actor, time, position, data }, head.hash);
  const stored = await append(transaction, head, { events: [event], tasks: [], claims: [], notices: [], keys: [] });
  if (!stored) throw new Error('The log grew while it was locked for a repair.');
}

/** Every append writes to the locked table, so none can come between the replay, its rows and its event. */
async function repair(client: pg.ClientBase, actor: string, projection: Projection, ids: string[]): Promise<void> {
  await client.query('BEGIN');
  await client.query('LOCK TABLE countersign.tasks IN EXCLUSIVE MODE');
  for (const { table, owner } of projection.tables)
    await client.query(`DELETE FROM countersign.${table.name} WHERE ${owner} = ANY($1)`, [ids]);
  for await (const states of replay(client, projection, ids)) {
    for (const projected of projection.tables) {
      const items = states.flatMap(({ state }) => projected.items(state));
      await client.query(projected.table.insert(1), projected.table.values(items));
    }
  }
  const first_ids = ids.slice(0, NAMED).map((id) => excerpt(id, ID_LENGTH));
  await record(client, actor, { kind: projection.noun, count: ids.length, first_ids });
  await client.query('COMMIT');
}

/** Finds what differs in the snapshot, which holds up nobody, and replaces only that. Answers with how many differed. */
export async function rebuildProjections(
  snapshot: pg.ClientBase,
  writer: pg.ClientBase,
  actor: string,
): Promise<number> {
  let repaired = 0;
  for (const projection of projections) {
    const ids = new Set<string>();
    const flush = async (): Promise<void> => {
      if (ids.size > 0) await repair(writer, actor, projection, [...ids]);
      repaired += ids.size;
      ids.clear();
    };
    for await (const batch of drifts(snapshot, projection)) {
      for (const { id } of batch) ids.add(id);
      if (ids.size >= BATCH) await flush();
    }
    await flush();
  }
  return repaired;
}
