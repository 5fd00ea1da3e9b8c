import type { Sight } from '@countersign/contracts/actor';
import pg from 'pg';
import type { Connections, Statement } from './database';

/** The tables that a read can name. Each has a column `project`. */
const TABLES = ['events', 'tasks', 'claims', 'notices'];

const NAMES = TABLES.map((table) => ({ table, named: new RegExp(`\\b${table}\\b`) }));
const OWN_WITH = /^\s*WITH(\s+RECURSIVE)?\s/;

/** As literals, because only a constant lets Postgres choose an index that leaves out `default`. */
const conditionOf = (sight: Sight): string =>
  sight === 'everything' ? 'true' : `project IN (${sight.map(pg.escapeLiteral).join(', ') || 'NULL'})`;

/**
 * The one way in which a call reads Postgres. A statement names its tables without their schema, and each name is defined
 * as the rows of the caller's projects. No search path leads to the schema, so a name that is not defined here fails.
 */
export class Reads {
  constructor(
    private readonly database: Connections,
    readonly sight: Sight,
  ) {}

  query<Row extends pg.QueryResultRow>({ text, values }: Statement): Promise<Row[]> {
    return this.database.query({ text: this.confine(text), values });
  }

  /** Postgres inlines these definitions, so a statement is planned as if it held the condition itself. */
  confine(text: string): string {
    if (text.includes('countersign.')) throw new Error('A read must name its tables without their schema.');
    const rows = conditionOf(this.sight);
    const tables = NAMES.filter(({ named }) => named.test(text))
      .map(({ table }) => `${table} AS NOT MATERIALIZED (SELECT * FROM countersign.${table} WHERE ${rows})`)
      .join(', ');
    if (tables === '') return text;
    return OWN_WITH.test(text) ? text.replace(OWN_WITH, (start) => `${start}${tables}, `) : `WITH ${tables} ${text}`;
  }
}
