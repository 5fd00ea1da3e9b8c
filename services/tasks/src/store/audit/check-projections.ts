import { fault } from '@countersign/audit/chain-check';
import type { Fault } from '@countersign/contracts/record';
import type pg from 'pg';
import { type Projection, projections } from './projected';
import { replay, type Replayed } from './replay';
import { type Drift, StoredRows } from './stored-rows';

/** For each page of the replay, what differs from it in any of the projection's tables. */
export async function* drifts(client: pg.ClientBase, projection: Projection): AsyncGenerator<Drift[]> {
  const tables = projection.tables.map((projected) => new StoredRows(client, projected));
  const compare = async (states: Replayed[]): Promise<Drift[]> =>
    (await Promise.all(tables.map((rows) => rows.drifts(states)))).flat();
  for await (const states of replay(client, projection)) yield await compare(states);
  yield await compare([]);
}

export async function checkProjections(client: pg.ClientBase): Promise<Fault | undefined> {
  for (const projection of projections) {
    for await (const [drift] of drifts(client, projection)) {
      if (!drift) continue;
      const { id, table, position } = drift;
      const what = position === undefined ? 'has no events' : `differs from the log as of event ${position}`;
      return fault('projection', position ?? 0, `The ${projection.noun} ${id} in countersign.${table} ${what}.`);
    }
  }
  return undefined;
}
