import { fault } from '@countersign/audit/chain-check';
import type { Fault } from '@countersign/contracts/record';
import type pg from 'pg';
import { Conditions } from '../store/conditions';
import { type Projected, type Projection, projections, replay, type Replayed } from './replay';
import { microseconds } from './snapshot';

/** A task or notice whose rows in a table are not what the log implies. One with no events at all has no position. */
interface Drift {
  id: string;
  table: string;
  position?: number;
}

type Row = unknown[];
type Json = Record<string, unknown>;

/** Whether a value would be written as this JSON, in whatever order of keys. */
function sameJson(value: unknown, json: unknown): boolean {
  if (value === json) return true;
  if (typeof value !== 'object' || typeof json !== 'object' || !value || !json) return false;
  if (Array.isArray(value) !== Array.isArray(json)) return false;
  if (Array.isArray(value))
    return value.length === (json as Row).length && value.every((item, index) => sameJson(item, (json as Row)[index]));
  for (const key in value) if (!sameJson((value as Json)[key], (json as Json)[key])) return false;
  for (const key in json) if (!Object.hasOwn(value, key)) return false;
  return true;
}

function sameState(state: unknown, text: unknown): boolean {
  try {
    return sameJson(state, JSON.parse(text as string));
  } catch {
    return false;
  }
}

/** Holds a table against the replayed states whose ids lie after `after`, up to the last of them or else without end. */
async function driftsIn(
  client: pg.ClientBase,
  projected: Projected,
  after: string | undefined,
  states: Replayed[],
): Promise<Drift[]> {
  const { table, owner, order } = projected;
  const columns = Object.entries(table.columns);
  const selected = columns.map(([name, [type]]) => (type === 'timestamptz' ? microseconds(name) : name));
  const where = new Conditions().and(`${owner} > ?`, after).and(`${owner} <= ?`, states.at(-1)?.id);
  const { rows } = await client.query<Row>({
    text: `SELECT ${selected.join(', ')}, ${owner} FROM countersign.${table.name}
      WHERE ${where} ORDER BY ${owner}, ${order ?? owner}`,
    values: where.values,
    rowMode: 'array',
  });
  const byOwner = new Map<string, Row[]>();
  for (const row of rows) byOwner.set(row.at(-1) as string, [...(byOwner.get(row.at(-1) as string) ?? []), row]);

  const agrees = (state: unknown, item: unknown, row: Row = []): boolean =>
    columns.every(([name, [type, valueOf]], index) => {
      if (name === 'state') return sameState(state, row[index]);
      const value = valueOf(item) ?? null;
      return row[index] === (type === 'timestamptz' && value !== null ? Date.parse(value as string) * 1000 : value);
    });
  const drifted = states.filter(({ id, state }) => {
    const [items, stored = []] = [projected.items(state), byOwner.get(id)];
    byOwner.delete(id);
    return items.length !== stored.length || !items.every((item, index) => agrees(state, item, stored[index]));
  });
  return [
    ...drifted.map(({ id, position }) => ({ id, position, table: table.name })),
    ...[...byOwner.keys()].map((id) => ({ id, table: table.name })),
  ];
}

export async function* drifts(client: pg.ClientBase, projection: Projection): AsyncGenerator<Drift[]> {
  let after: string | undefined;
  const compare = async (states: Replayed[]): Promise<Drift[]> => {
    const found: Drift[][] = [];
    for (const projected of projection.tables) found.push(await driftsIn(client, projected, after, states));
    after = states.at(-1)?.id ?? after;
    return found.flat();
  };
  for await (const states of replay(client, projection)) yield await compare(states);
  yield await compare([]);
}

export async function checkProjections(client: pg.ClientBase): Promise<Fault | undefined> {
  for (const projection of projections) {
    for await (const [drift] of drifts(client, projection)) {
      if (!drift) continue;
      const { id, table, position } = drift;
      const what = position === undefined ? 'has no events' : `differs from the log as of event ${position}`;
      const detail = `The ${projection.noun} ${id} in countersign.${table} ${what}.`;
      return fault('projection', position ?? 0, detail);
    }
  }
  return undefined;
}
