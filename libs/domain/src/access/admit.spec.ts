import type { Identity } from '@countersign/contracts/actor';
import type { Problem } from '@countersign/contracts/problem';
import { describe, expect, it } from 'vitest';
import { Board, given } from '../testing/board';
import { admit, type Located } from './admit';
import { doorOf } from './doors';

const MEMBERS = {
  payer: { projects: { pay: ['assigner'] } },
  chief: { projects: { pay: ['admin'] } },
  both: { projects: { pay: ['assigner'], ads: ['assigner'] } },
  mixed: { roles: ['viewer'], projects: { pay: ['assigner'] } },
};

function withProjects(board = new Board()) {
  for (const name of ['pay', 'ads']) board.run('admin', 'create_project', { name });
  for (const [name, member] of Object.entries(MEMBERS)) {
    const credential = { token_id: name, token_digest: name, public_key: name };
    board.run('admin', 'create_actor', { name, ...member, credential } as never);
  }
  return board;
}

/** The project that the call is in and those that it sees, or its refusal. */
function entry(board: Board, name: string, operation: Parameters<typeof doorOf>[0], target?: Located) {
  const identity: Identity = { kind: 'token', name, token_id: name };
  try {
    const { project, sight } = admit(board.installation, identity, doorOf(operation), target);
    return `${project}: ${sight}`;
  } catch (error) {
    return (error as Problem).code;
  }
}

const taskIn = (project?: string): Located => ({ kind: 'task', name: 't', project });
const named = (project: string): Located => ({ kind: 'project', name: project, project });

describe('with several projects', () => {
  const board = withProjects();
  it.each([
    ['owner', 'create_task', undefined, 'default: default'],
    ['admin', 'create_task', undefined, 'default: default'],
    ['payer', 'create_task', undefined, 'pay: pay'],
    ['mixed', 'create_task', undefined, 'pay: pay'],
    ['both', 'create_task', undefined, 'E_VALIDATION'],
    ['both', 'create_task', named('ads'), 'ads: ads'],
    ['payer', 'create_task', named('ads'), 'E_NOT_FOUND'],
    ['mixed', 'create_task', named('default'), 'E_FORBIDDEN'],
    ['payer', 'get_task', taskIn('pay'), 'pay: pay'],
    ['payer', 'get_task', taskIn('default'), 'E_NOT_FOUND'],
    ['payer', 'get_task', taskIn(), 'E_NOT_FOUND'],
    ['owner', 'get_task', taskIn('pay'), 'E_NOT_FOUND'],
    ['admin', 'get_task', taskIn('pay'), 'pay: pay'],
    ['both', 'list_tasks', undefined, 'pay: pay,ads'],
    ['both', 'list_tasks', named('ads'), 'ads: ads'],
    ['admin', 'list_tasks', undefined, 'default: everything'],
    ['chief', 'create_project', undefined, 'E_FORBIDDEN'],
    ['chief', 'read_log', undefined, 'E_FORBIDDEN'],
    ['owner', 'read_log', undefined, 'E_FORBIDDEN'],
    ['admin', 'read_log', undefined, '_: everything'],
  ] as const)('%s calls %s on %o: %s', (name, operation, target, expected) => {
    expect(entry(board, name, operation, target)).toBe(expected);
  });
});

it('lets the members of the only project read the whole log', () => {
  expect(entry(new Board(), 'director', 'read_log')).toBe('_: default,_');
});

it('decides a command without the tasks, repositories and workers of other projects', () => {
  const board = withProjects(given());
  board.project = 'pay';
  const [position, own] = [board.position, { id: 'own', assignee: undefined }];
  const repository = { name: 'shop', base: 'b'.repeat(40) };
  expect([
    board.run('chief', 'cancel_task', { task_id: 't' }),
    board.create({ ...own, depends_on: ['t'] }, 'chief'),
    board.create({ ...own, repository }, 'chief'),
    board.create({ ...own, assignee: 'builder' }, 'chief'),
    board.create({ ...own, id: 't' }, 'chief'),
  ]).toEqual(['E_NOT_FOUND', 'E_VALIDATION', 'E_VALIDATION', 'E_VALIDATION', 'E_ALREADY_EXISTS']);
  expect(board.position).toBe(position);
  expect([board.create(own, 'chief'), board.task('own').project]).toEqual(['task.created', 'pay']);
});
