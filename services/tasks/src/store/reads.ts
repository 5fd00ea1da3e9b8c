import type { Sight } from '@countersign/contracts/actor';
import pg from 'pg';
import { CONFINED, UNCONFINED } from './confinement';
import type { Connections, Statement } from './database';

/** How far the log and its index go. All projects share the positions, which say nothing of what is at them. */
const LOG_MARKS = `SELECT (SELECT coalesce(max(position), 0) FROM countersign.events) AS head,
  (SELECT coalesce(max(last), 0) FROM countersign.event_blocks) AS rolled_up,
  (SELECT coalesce(max(last), 0) FROM countersign.event_blocks WHERE claimed_from IS NOT NULL) AS claims_counted`;

const NAMES = new RegExp(`(?<!\\.)\\b(${[...CONFINED, ...Object.keys(UNCONFINED), 'log_marks'].join('|')})\\b`, 'g');
const OWN_WITH = /^\s*WITH(\s+RECURSIVE)?\s/;
const SCHEMA = /\bcountersign(_views)?"?\./i;

/** As literals, because only a constant lets Postgres choose an index that leaves out `default`. */
const conditionOf = (sight: Sight): string =>
  sight === 'everything' ? 'true' : `project IN (${sight.map(pg.escapeLiteral).join(', ') || 'NULL'})`;

function rowsOf(name: string, sight: Sight): string {
  if (CONFINED.includes(name)) return `SELECT * FROM countersign.${name} WHERE ${conditionOf(sight)}`;
  // A role that is named like the schema has it on its search path, and would find the whole table.
  return name === 'log_marks' ? LOG_MARKS : 'SELECT WHERE false';
}

/** Defines the names that a statement uses. Postgres inlines them, so it is planned as if it held the condition itself. */
export function withTables(text: string, sight: Sight): string {
  const tables = [...new Set(text.match(NAMES))]
    .map((name) => `${name} AS NOT MATERIALIZED (${rowsOf(name, sight)})`)
    .join(', ');
  if (tables === '') return text;
  return OWN_WITH.test(text) ? text.replace(OWN_WITH, (start) => `${start}${tables}, `) : `WITH ${tables} ${text}`;
}

/**
 * The one way in which a call reads Postgres. A statement names its tables without their schema, and each name is defined
 * as the rows of the caller's projects. A table that has no project to go by has no rows or columns here.
 */
export class Reads {
  constructor(
    private readonly database: Connections,
    readonly sight: Sight,
  ) {}

  query<Row extends pg.QueryResultRow>({ text, values }: Statement): Promise<Row[]> {
    return this.database.query({ text: this.confine(text), values });
  }

  /** Runs statements without parameters on one snapshot, and gives the rows of each. `SET LOCAL` lasts to the end of them. */
  async snapshot(texts: string[]): Promise<pg.QueryResultRow[][]> {
    const confined = texts.map((text) => this.confine(text));
    return (await this.database.script(['SET TRANSACTION ISOLATION LEVEL REPEATABLE READ', ...confined])).slice(1);
  }

  private confine(text: string): string {
    if (SCHEMA.test(text)) throw new Error('A read must name its tables without their schema.');
    return withTables(text, this.sight);
  }
}
