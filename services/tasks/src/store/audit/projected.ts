import { type DomainEvent, eventData } from '@countersign/contracts/event';
import type { Notice } from '@countersign/contracts/notice';
import type { Task } from '@countersign/contracts/task';
import { evolve } from '@countersign/domain/evolve';
import { evolveNotice, type NoticeEvent } from '@countersign/domain/evolve-notice';
import { claimsTable, countedClaims, noticesTable, tasksTable } from '../projections';
import type { Table } from '../table';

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
      items: (task: Task) => countedClaims(task).map((claim) => ({ task, claim })),
    }),
  ],
};

const NOTICE_TYPES = Object.keys(eventData).filter((type) => type.startsWith('notice.'));

const notices: Projection<Notice> = {
  noun: 'notice',
  events: `SELECT (event::json #>> '{data,notice_id}') COLLATE "C" AS id, position, event
    FROM countersign.events WHERE type IN (${NOTICE_TYPES.map((type) => `'${type}'`).join(', ')})`,
  evolve: (notice, event) => evolveNotice(notice, event as NoticeEvent),
  tables: [projected({ table: noticesTable, owner: 'id', items: (notice: Notice) => [notice] })],
};

export const projections: Projection[] = [tasks, notices];
