import type { Notice } from '@countersign/contracts/notice';
import type { Task } from '@countersign/contracts/task';
import { expect, it } from 'vitest';
import { nextRecipients } from './recipients';
import { emptyInstallation } from './installation';
import { registryOf } from './registry';
import { Teams } from './testing/teams';

/** Every level that a notice climbs through. `managers` maps each actor to theirs; names that start with "admin" are admins. */
function climb(managers: Record<string, string | undefined>, makers = ['builder']) {
  const registry = registryOf(emptyInstallation(), 'default');
  for (const [name, manager] of Object.entries(managers))
    registry.actors.set(name, { name, manager, roles: [name.startsWith('admin') ? 'admin' : 'worker'], token_ids: [] });
  const task = { assignee: 'builder', assigner: 'planner', makers } as Task;
  const notice = { levels: [] as Notice['levels'] } as Notice;
  for (let next; (next = nextRecipients(registry, notice, task)).length > 0;)
    notice.levels.push({ recipients: next, time: '' });
  return notice.levels.map(({ recipients }) => recipients.join('+'));
}

const admins = { admin1: undefined, admin2: undefined };

it('goes up the assignee’s managers, then the assigner’s side, then to all admins', () => {
  const managers = {
    builder: 'lead',
    lead: 'director',
    director: undefined,
    planner: 'owner',
    owner: 'director',
    ...admins,
  };
  expect(climb(managers)).toEqual(['lead', 'director', 'planner', 'owner', 'admin1+admin2']);
});

it('passes over a manager who is no actor', () => {
  expect(climb({ builder: 'vacancy', planner: undefined })).toEqual(['planner']);
});

it('passes over every maker, even when nobody is left', () => {
  const managers = { builder: 'lead', lead: 'director', director: undefined, planner: undefined, ...admins };
  expect(climb(managers, ['builder', 'lead', 'planner', 'admin1'])).toEqual(['director', 'admin2']);
  expect(climb(managers, Object.keys(managers))).toEqual([]);
});

it('passes over a manager in another project, and reaches the project’s admins before the installation’s', () => {
  const board = new Teams().in('pay');
  board.enrol('admin', 'planner', { projects: { pay: ['assigner'] }, manager: 'lead' });
  board.create({ assignee: 'both' }, 'planner');
  const notice = { levels: [] as Notice['levels'] } as Notice;
  for (let next; (next = nextRecipients(board.registry, notice, board.task())).length > 0;)
    notice.levels.push({ recipients: next, time: '' });
  expect(notice.levels.map(({ recipients }) => recipients)).toEqual([['planner'], ['pia'], ['admin']]);
});
