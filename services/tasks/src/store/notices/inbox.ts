import type { Reach } from '@countersign/domain/inbox-reach';
import { Conditions } from '../conditions';
import type { Statement } from '../database';
import type { Reads } from '../reads';

// Each statement narrows the candidates by an index. The rules in the domain then decide on every one.

/** The next candidates after a position, oldest first. */
export type Page = (after: number, limit: number) => Statement;

export interface Candidate {
  position: number;
  task: string | null;
  notice?: string;
}

const TASKS = 'SELECT position, state AS task FROM tasks';

const page =
  (select: string, filter: (where: Conditions) => Conditions, position = 'position'): Page =>
  (after, limit) => {
    const where = filter(new Conditions()).and(`${position} > ?`, after);
    return {
      text: `${select} AND ${where} ORDER BY ${position} LIMIT ${where.parameter(limit)}`,
      values: where.values,
    };
  };

/** A row of these projects, or else one that meets the condition. A needless `OR` would keep the planner from an index. */
function inOr(where: Conditions, table: string, projects: Reach['administers'], condition: () => string): string {
  if (projects === 'all') return 'true';
  return projects.length > 0 ? `(${table}.project = ANY(${where.parameter(projects)}) OR ${condition()})` : condition();
}

const inCharge = (where: Conditions, table: string, { administers, oversees }: Reach): string =>
  inOr(where, table, administers, () => {
    const names = where.parameter(oversees);
    return `(assigner = ANY(${names}) OR assignee = ANY(${names}))`;
  });

export const reviewsFor = ({ name, reviews }: Reach): Page =>
  page(`${TASKS} WHERE awaits_review`, (where) =>
    where
      .and('assignee <> ?', name)
      .require(inOr(where, 'tasks', reviews, () => `assigner = ${where.parameter(name)}`)),
  );

export const approvalsFor = (reach: Reach): Page =>
  page(`${TASKS} WHERE status = 'awaiting_approval'`, (where) =>
    where.and('assignee <> ?', reach.name).require(inCharge(where, 'tasks', reach)),
  );

export const noticesFor = (reach: Reach, all: boolean, escalations: boolean): Page =>
  page(
    `SELECT notices.position, notices.state AS notice, tasks.state AS task
      FROM notices LEFT JOIN tasks ON tasks.id = notices.task_id WHERE open`,
    (where) =>
      where
        .and(`kind ${escalations ? '=' : '<>'} ?`, 'escalation')
        .and(`(recipients @> ? OR ${all ? 'true' : 'unrouted'})`, JSON.stringify([reach.name]))
        .and(`(recipients @> ? OR ${inCharge(where, 'notices', reach)})`, JSON.stringify([reach.name])),
    'notices.position',
  );

/** Reads candidates after a position until `count` of them are picked, or there are no more. */
export async function collect<Item>(
  reads: Reads,
  next: Page,
  from: number,
  count: number,
  pick: (row: Candidate) => Item | undefined,
): Promise<{ item: Item; position: number }[]> {
  const items = [];
  for (let after = from, size = count; ; size = Math.min(size * 4, 4000)) {
    const rows = await reads.query<Candidate>(next(after, size));
    for (const row of rows) {
      const item = pick(row);
      if (item && items.push({ item, position: row.position }) === count) return items;
      after = row.position;
    }
    if (rows.length < size) return items;
  }
}
