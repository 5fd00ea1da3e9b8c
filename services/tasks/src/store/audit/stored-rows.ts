import type pg from 'pg';
import { microseconds, pagesOf } from './cursor';
import type { Projected } from './projected';
import type { Replayed } from './replay';
import { sameJson } from './same-json';

/** About as many as a page of events is about, so that these rows are used up as soon as those. */
const PAGE = 64;

/** A task or notice whose rows in a table are not what the log implies. One with no events at all has no position. */
export interface Drift {
  id: string;
  table: string;
  position?: number;
}

/** The id of the task or notice that it belongs to, and then the table's columns. */
type Row = [owner: string, ...unknown[]];
type Check = (row: Row, item: unknown, state: unknown) => boolean;

function checksOf({ table }: Projected): Check[] {
  return Object.entries(table.columns).map(([name, [type, valueOf]], index): Check => {
    const at = index + 1;
    if (name === 'state') return (row, _, state) => sameJson(state, row[at] as string);
    if (type !== 'timestamptz') return (row, item) => row[at] === (valueOf(item) ?? null);
    return (row, item) => {
      const time = valueOf(item) as string | undefined;
      return row[at] === (time === undefined ? null : Date.parse(time) * 1000);
    };
  });
}

/** A projected table, read in order of id beside the replay. */
export class StoredRows {
  private readonly pages: AsyncGenerator<Row[]>;
  private readonly checks: Check[];
  private rows: Row[] = [];
  private next = 0;

  constructor(
    client: pg.ClientBase,
    private readonly projected: Projected,
  ) {
    const { table, owner, order = owner } = projected;
    const columns = Object.entries(table.columns).map(([name, [type]]) =>
      type === 'timestamptz' ? microseconds(name) : name,
    );
    this.checks = checksOf(projected);
    this.pages = pagesOf(
      client,
      `SELECT ${owner} AS owner, ${columns.join(', ')} FROM countersign.${table.name} ORDER BY ${owner}, ${order}`,
      PAGE,
    );
  }

  /**
   * Holds the table against the next states, and answers with each id whose rows differ or have no state at all.
   * No states means that the replay has ended, and every row that is left has none.
   */
  async drifts(states: Replayed[]): Promise<Drift[]> {
    const table = this.projected.table.name;
    const found: Drift[] = [];
    for (const { id, state, position } of states) {
      const items = this.projected.items(state);
      let [agrees, count] = [true, 0];
      for (let row; (row = this.rows[this.next] ?? (await this.turnPage())) && row[0] <= id; this.next++) {
        if (row[0] < id) found.push({ id: row[0], table });
        else if (count++ >= items.length || !this.holds(row, items[count - 1], state)) agrees = false;
      }
      if (!agrees || count < items.length) found.push({ id, table, position });
    }
    if (states.length > 0) return found;
    for (let row; (row = this.rows[this.next] ?? (await this.turnPage())); this.next++)
      found.push({ id: row[0], table });
    return found;
  }

  private holds(row: Row, item: unknown, state: unknown): boolean {
    return this.checks.every((check) => check(row, item, state));
  }

  private async turnPage(): Promise<Row | undefined> {
    this.rows = (await this.pages.next()).value ?? [];
    this.next = 0;
    return this.rows[0];
  }
}
