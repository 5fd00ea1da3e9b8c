import type { RecordedResult } from '@countersign/contracts/claim';
import type { Task } from '@countersign/contracts/task';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { termsOfCombination } from './combination';
import { rulesOf, unmetRule } from './floor';
import type { NewTask } from './rules/create-task';
import { isMakersStep } from './steps';
import { Board, COMMIT, IN_SHOP, STEP } from './testing/board';

const [SHA, BASE] = ['5'.repeat(40), 'b'.repeat(40)];
const run = (command: string, more = {}) => ({ type: 'command', command, name: command, ...more }) as const;

class Queue extends Board {
  verified(id: string, terms: Partial<NewTask> = {}, result: Partial<RecordedResult> = {}, by = 'owner') {
    this.create({ id, ...IN_SHOP, ...terms }, by);
    this.claim(id, { commit: COMMIT }, terms.assignee);
    this.report('passed', { base: BASE, ...result }, id);
    const acknowledge = this.task(id).disclosures.map(({ code }) => code);
    if (acknowledge.length > 0) this.run('admin', 'approve', { task_id: id, decision: 'approved', acknowledge });
    return this;
  }

  floor(floor: object) {
    this.run('admin', 'set_floor', { name: 'shop', ...floor });
    return this;
  }

  ask = (tasks: string[], more = {}, by = 'owner') =>
    this.run(by, 'check_commit', { name: 'shop', sha: SHA, base: BASE, tasks, ...more });

  combined(tasks: string[], more = {}): Task {
    this.ask(tasks, more);
    if (this.answer instanceof Error) throw this.answer;
    return this.answer as Task;
  }

  refusal(tasks: string[]): string {
    this.ask(tasks);
    return (this.answer as Error).message;
  }
}

const two = () => new Queue().verified('a').verified('b');

it('is refused once the project has lost its members’ pool, and cancelled if it was waiting by then', () => {
  const board = two();
  const { id: task_id } = board.combined(['a']);
  board.savePool('default', []);
  expect(board.refusal(['a', 'b'])).toContain('may not use a pool default');
  expect(board.run('service:reconciler', 'restart_run', { task_id, claim: 1, run: 1 })).toBe('task.cancelled');
});

it('is claimed at once, and verified by its run', () => {
  const board = two();
  expect(board.ask(['a', 'b'])).toBe('task.created combination.submitted');
  const { id } = board.answer as Task;
  expect(board.dispatch(id)).toMatchObject({ commit: SHA, repository: { base: BASE } });
  expect(board.report('passed', {}, id)).toBe('run.finished combination.verified');
  expect(board.task(id)).toMatchObject({ status: 'verified', combines: ['a', 'b'] });
});

it('gives the same task for the same members, in any order and however often they are named', () => {
  const board = two().verified('c');
  const { id } = board.combined(['a', 'b', 'c']);
  const lists = fc.shuffledSubarray(['a', 'b', 'c', 'a', 'b', 'c'], { minLength: 5 });
  fc.assert(
    fc.property(lists, (tasks) => board.ask(tasks) === '' && (board.answer as Task).id === id),
    { seed: 1, numRuns: 20 },
  );
  const others = [board.combined(['a', 'b']), board.combined(['a', 'b', 'c'], { base: COMMIT })];
  expect(others.map((task) => task.id)).not.toContain(id);
});

it('does not take for a combination a task that an assigner gave its id', () => {
  const { id } = two().combined(['a']);
  const board = two().verified(id);
  expect(board.combined(['a'])).toMatchObject({ id: `${id}-2`, status: 'claimed' });
  expect(board.combined(['a']).id).toBe(`${id}-2`);
});

it('ends rejected at no strike and with no notice, and starts anew only when asked to', () => {
  const board = two();
  const { id } = board.combined(['a', 'b']);
  expect(board.combined(['a', 'b'], { again: true }).id).toBe(id);
  expect(board.report('failed', {}, id)).toBe('run.finished combination.rejected');
  expect(board.combined(['a', 'b'])).toMatchObject({ id, status: 'rejected', strikes: 0 });
  expect([board.task('a').status, board.notices.size]).toEqual(['verified', 0]);
  expect(board.combined(['a', 'b'], { again: true })).toMatchObject({ id: `${id}-2`, status: 'claimed' });
  expect(board.combined(['a', 'b']).id).toBe(`${id}-2`);
});

it('ends rejected, and not escalated, when it cannot be run', () => {
  const board = two();
  const { id } = board.combined(['a']);
  for (let run = 1; run <= 6; run++) {
    board.report('inconclusive', { reason: 'No disk.' }, id);
    board.run('service:reconciler', 'restart_run', { task_id: id, claim: 1, run });
  }
  expect(board.task(id)).toMatchObject({ status: 'rejected', claims: [{ result: { outcome: 'inconclusive' } }] });
  expect(board.notices.size).toBe(0);
});

it('runs the floor first, each hard step once, and the makers’ last and as theirs', () => {
  const hidden = { name: 'secret', hidden: true, digest: 'd'.repeat(64), bytes: 1 } as const;
  const board = new Queue()
    .floor({ required_steps: [run('lint')], protect: ['ci/**'] })
    .verified('a', { verification_steps: [run('own'), STEP] }, {}, 'builder')
    .verified('b', { verification_steps: [STEP, run('hint', { soft: true }), hidden], protect: ['b.txt'] })
    .verified('c', { assignee: 'teammate', verification_steps: [run('other', { name: 'check' })] }, {}, 'builder');
  const task = board.combined(['a', 'b', 'c']);
  expect(task.verification_steps.map((step) => [step.name, isMakersStep(task, step)])).toEqual([
    ['lint', false],
    ['check', false],
    ['secret', false],
    ['check (c)', false],
    ['own', true],
  ]);
  expect(task.verification_steps[2]).toMatchObject(hidden);
  expect(task).toMatchObject({ protect: ['ci/**', 'b.txt'], makers: ['builder', 'teammate'] });
  expect(unmetRule(task, rulesOf(board.registry, board.registry.repositories.get('shop')!))).toBeUndefined();
});

it('refuses a member that does not count, and says why', () => {
  const board = two().verified('elsewhere', { repository: undefined });
  board.create({ id: 'open', ...IN_SHOP });
  board.run('service:reconciler', 'record_landing', {
    task_id: 'b',
    landed: { commit: SHA, branch: 'main' },
    reverted: { commit: COMMIT },
  });
  board.tasks.set('far', { ...board.task('a'), id: 'far', pool: 'gpu' });
  expect(board.refusal(['a', 'none'])).toMatch('There is no task none');
  expect(board.refusal(['a', 'open'])).toMatch('open is assigned');
  expect(board.refusal(['a', 'b'])).toMatch('has reverted it');
  expect(board.refusal(['elsewhere'])).toMatch('not a task of shop');
  expect(board.refusal(['a', 'far'])).toMatch('a runs on the pool default and far on gpu');
  expect(board.refusal([board.combined(['a']).id])).toMatch('is a combination itself');
  expect(board.floor({ required_steps: [run('lint')] }).refusal(['a'])).toMatch('did not run the repository’s step');
});

it('is asked for only by the floor’s assigners', () => {
  expect(
    two()
      .floor({ assigners: ['owner'] })
      .ask(['a'], {}, 'builder'),
  ).toBe('E_FORBIDDEN');
});

it('lets nobody work on it, change it, judge it or build on it', () => {
  const board = two();
  const task_id = board.combined(['a']).id;
  const answers = [
    board.claim(task_id, { commit: COMMIT }, 'admin'),
    board.run('admin', 'assign_task', { task_id, assignee: 'builder' }),
    board.run('admin', 'add_steps', { task_id, verification_steps: [run('more')] }),
    board.run('admin', 'move_base', { task_id, base: COMMIT }),
    board.run('admin', 'grant_waiver', { task_id, code: 'warnings_found', reason: 'Fine' }),
    board.run('admin', 'record_check', { task_id, name: 'Seen', passed: true }),
    board.verify(task_id),
    board.reject(task_id),
    board.create({ depends_on: [task_id] }),
    board.create({ parent: task_id }),
  ];
  board.report('failed', {}, task_id);
  expect(new Set([...answers, board.create({ supersedes: task_id })])).toEqual(new Set(['E_INVALID_STATE']));
});

it('tells the worker what was accepted, what was mended and what the base must have', async () => {
  const held = { code: 'tests_changed', detail: 'Rewritten', tests: ['t::old'] } as const;
  const board = two()
    .verified('c', { depends_on: ['a', 'b'], accept_disclosures: ['flaky', 'old_failures'] }, { mended: ['t::red'] })
    .verified('d', { accept_disclosures: ['flaky'] }, { disclosures: [{ ...held, tests: [...held.tests] }] });
  const terms = (...ids: string[]) => termsOfCombination(board.registry, ids, async (id) => board.task(id));
  expect(await terms('c', 'd')).toMatchObject({
    combination: { accepted: [{ code: 'flaky' }, { code: held.code, tests: held.tests }], mended: ['t::red'] },
    wrong_tests: [{ test: 't::old' }],
  });
  expect((await terms('a', 'c')).combination?.needs).toMatchObject([[{ task_id: 'b' }]]);
});

it('lets a verified successor stand in for what a member builds on', async () => {
  const board = two()
    .verified('c', { depends_on: ['a'] })
    .verified('d', { supersedes: 'a' });
  const terms = async (...ids: string[]) =>
    (await termsOfCombination(board.registry, ids, async (id) => board.task(id))).combination;
  for (const id of ['a', 'd'])
    expect(await terms('c', id)).toMatchObject({ members: [{ after: [id] }, { after: [] }], needs: [] });
  expect((await terms('c'))?.needs).toMatchObject([[{ task_id: 'a' }, { task_id: 'd' }]]);
});
