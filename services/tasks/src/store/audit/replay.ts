import { unseal } from '@countersign/audit/chain';
import type pg from 'pg';
import { pagesOf } from './cursor';
import type { Projection } from './projected';

export interface Replayed {
  id: string;
  state: unknown;
  /** Of its last event. */
  position: number;
}

/** Every state that the log implies, or only those with these ids, in order of id. It holds one page at a time. */
export async function* replay(
  client: pg.ClientBase,
  projection: Projection,
  ids?: string[],
): AsyncGenerator<Replayed[]> {
  const only = ids ? `WHERE id IN (${ids.map((id) => client.escapeLiteral(id)).join(', ')})` : '';
  const query = `SELECT id, position, event FROM (${projection.events}) AS events ${only} ORDER BY id, position`;
  let current: Replayed | undefined;
  for await (const rows of pagesOf<[string, number, string]>(client, query)) {
    const finished: Replayed[] = [];
    for (const [id, position, text] of rows) {
      if (current && current.id !== id) finished.push(current);
      current = {
        id,
        position,
        state: projection.evolve(current?.id === id ? current.state : undefined, unseal(text)),
      };
    }
    if (finished.length > 0) yield finished;
  }
  if (current) yield [current];
}
