import { unseal } from '@countersign/audit/chain';
import type { DomainEvent } from '@countersign/contracts/event';
import type { Notice } from '@countersign/contracts/notice';
import type { Task } from '@countersign/contracts/task';
import { evolve } from '@countersign/domain/evolve';
import { evolveNotice, type NoticeEvent } from '@countersign/domain/evolve-notice';
import type pg from 'pg';
import { claimsTable, noticesTable, tasksTable } from '../store/projections';
import type { Table } from '../store/table';
import { pagesOf } from './snapshot';

/** A table, the column that says whose each row is, and the rows that a state gives it. */
export interface Projected<State = unknown, Item = unknown> {
  table: Table<Item>;
  owner: string;
  /** The order of one owner's rows. */
  order?: string;
  items(state: State): Item[];
}

export interface Projection<State = unknown> {
  noun: 'task' | 'notice';
  /** Selects `id`, `position` and `event`. */
  events: string;
  evolve(state: State | undefined, event: DomainEvent): State;
  tables: Projected<State>[];
}

export interface Replayed {
  id: string;
  state: unknown;
  /** Of its last event. */
  position: number;
}

const projected = <State, Item>(rows: Projected<State, Item>): Projected<State> => rows as unknown as Projected<State>;

/** Comparing needs only the task, so its text is made when a row is written. */
const stored = (task: Task): { task: Task; state: string } => ({
  task,
  get state() {
    return JSON.stringify(task);
  },
});

const tasks: Projection<Task> = {
  noun: 'task',
  events: 'SELECT task_id AS id, position, event FROM countersign.events WHERE task_id IS NOT NULL',
  evolve,
  tables: [
    projected({ table: tasksTable, owner: 'id', items: (task: Task) => [stored(task)] }),
    projected({
      table: claimsTable,
      owner: 'task_id',
      order: 'number',
      items: (task: Task) => task.claims.map((claim) => ({ task, claim })),
    }),
  ],
};

const notices: Projection<Notice> = {
  noun: 'notice',
  events: `SELECT (event::json #>> '{data,notice_id}') COLLATE "C" AS id, position, event
    FROM countersign.events WHERE type LIKE 'notice.%'`,
  evolve: (notice, event) => evolveNotice(notice, event as NoticeEvent),
  tables: [projected({ table: noticesTable, owner: 'id', items: (notice: Notice) => [notice] })],
};

export const projections: Projection[] = [tasks, notices];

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
