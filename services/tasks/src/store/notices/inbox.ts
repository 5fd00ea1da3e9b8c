import { type Caller, FORGE, hasRole } from '@countersign/contracts/actor';
import type { Registry } from '@countersign/domain/registry';
import { managersOf } from '@countersign/domain/standing';
import { Conditions } from '../conditions';
import type { Statement } from '../database';

// Each statement narrows the candidates by an index. The rules in the domain then decide on every one.

/** The next candidates after a position, oldest first. */
export type Page = (after: number, limit: number) => Statement;

const TASKS = 'SELECT position, state AS task FROM countersign.tasks';

/** The caller, everyone below them and, for an assigner, the forge. Undefined for an admin, who oversees all. */
function overseen(registry: Registry, caller: Caller): string[] | undefined {
  if (hasRole(caller, 'admin')) return undefined;
  const names = [...registry.actors.keys()].filter(
    (name) => name === caller.name || managersOf(registry, name).includes(caller.name),
  );
  return hasRole(caller, 'assigner') ? [...names, FORGE] : names;
}

const page =
  (select: string, filter: (where: Conditions) => Conditions, position = 'position'): Page =>
  (after, limit) => {
    const where = filter(new Conditions()).and(`${position} > ?`, after);
    return {
      text: `${select} AND ${where} ORDER BY ${position} LIMIT ${where.parameter(limit)}`,
      values: where.values,
    };
  };

export const reviewsFor = (caller: Caller): Page =>
  page(`${TASKS} WHERE awaits_review`, (where) =>
    where.and('assignee <> ?', caller.name).and('assigner = ?', hasRole(caller, 'verifier') ? undefined : caller.name),
  );

export const approvalsFor = (registry: Registry, caller: Caller): Page =>
  page(`${TASKS} WHERE status = 'awaiting_approval'`, (where) =>
    where.and('assignee <> ?', caller.name).and('(assigner = ANY(?) OR assignee = ANY(?))', overseen(registry, caller)),
  );

export const noticesFor = (registry: Registry, caller: Caller, all: boolean, escalations: boolean): Page =>
  page(
    `SELECT notices.position, notices.state AS notice, tasks.state AS task
      FROM countersign.notices LEFT JOIN countersign.tasks ON tasks.id = notices.task_id WHERE open`,
    (where) => {
      const names = overseen(registry, caller);
      const below = names && where.parameter(names);
      const inCharge = below ? `(assigner = ANY(${below}) OR assignee = ANY(${below}))` : 'true';
      return where
        .and(`kind ${escalations ? '=' : '<>'} ?`, 'escalation')
        .and(`(recipients @> ? OR ${all ? 'true' : 'unrouted'})`, JSON.stringify([caller.name]))
        .and(`(recipients @> ? OR ${inCharge})`, JSON.stringify([caller.name]));
    },
    'notices.position',
  );
