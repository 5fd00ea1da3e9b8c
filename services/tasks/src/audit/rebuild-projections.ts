import type pg from 'pg';
import { drifts } from './check-projections';
import { type Projection, projections, replay } from './replay';

/** Commands wait while a batch is replaced, so it is small. */
const BATCH = 500;

/** Every append writes to the locked table, so none can come between the replay and its rows. */
async function replace(client: pg.ClientBase, projection: Projection, ids: string[]): Promise<void> {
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
  await client.query('COMMIT');
}

/** Finds what differs in the snapshot, which holds up nobody, and replaces only that. Answers with how many differed. */
export async function rebuildProjections(
  snapshot: pg.ClientBase,
  connect: () => Promise<pg.ClientBase>,
): Promise<number> {
  const writer = await connect();
  let repaired = 0;
  for (const projection of projections) {
    const ids = new Set<string>();
    const flush = async (): Promise<void> => {
      if (ids.size > 0) await replace(writer, projection, [...ids]);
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
