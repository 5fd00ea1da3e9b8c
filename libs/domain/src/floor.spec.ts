import { describe, expect, it } from 'vitest';
import { rulesOf, unmetRule } from './floor';
import { Board, COMMIT, IN_SHOP, STEP } from './testing/board';

const SUITE = { type: 'test', command: 'npm test' } as const;
const LINT = { type: 'command', command: 'npm run lint', name: 'lint' } as const;
const HOLD = { disclosures: [{ code: 'tests_changed' as const, detail: 'A test was rewritten.' }] };

function shop(settings = {}) {
  const board = new Board();
  const set = (more: object) => board.run('admin', 'set_floor', { name: 'shop', ...more });
  const update = (more: object) => board.run('admin', 'update_repository', { name: 'shop', url: '/shop', ...more });
  update(settings);
  return Object.assign(board, {
    set,
    update,
    steps: () => board.task().verification_steps.map(({ name }) => name),
    pass: (result = {}) => [board.claim('t', { commit: COMMIT }), board.report('passed', result)].join(' '),
    unmet: () => unmetRule(board.task(), rulesOf(board.registry, board.registry.repositories.get('shop')!)),
  });
}

describe('required steps', () => {
  it('run before a contract’s own, where default steps give way', () => {
    const board = shop({ required_steps: [SUITE], default_steps: [LINT] });
    board.create(IN_SHOP);
    expect(board.steps()).toEqual(['required-1', 'check']);
    expect(board.pass()).toBe('claim.submitted run.finished claim.verified');
    expect(board.unmet()).toBeUndefined();
  });

  it('run once where a default step is the same', () => {
    const board = shop({ required_steps: [SUITE], default_steps: [LINT, SUITE] });
    board.create({ repository: IN_SHOP.repository });
    board.create({ ...IN_SHOP, id: 'u', verification_steps: [{ type: 'command', command: 'true' }] });
    expect(board.steps()).toEqual(['step-2', 'lint']);
    expect(board.task('u').verification_steps.map(({ name }) => name)).toEqual(['step-2', 'step-3']);
  });

  it('are set without losing the set-up or the default steps', () => {
    const board = shop({ setup: 'npm ci', default_steps: [SUITE] });
    board.set({ protect: ['ci/**'] });
    expect(board.registry.repositories.get('shop')).toMatchObject({ setup: 'npm ci', default_steps: [SUITE] });
    expect(board.set({ protect: undefined })).toBe('E_VALIDATION');
  });

  it.for([
    ['a default step becomes required', { default_steps: [SUITE] }, [SUITE]],
    ['a default step is required no more', { default_steps: [SUITE], required_steps: [SUITE] }, []],
    ['its only step is required no more', { required_steps: [SUITE] }, []],
  ] as const)('leave an open task one run of it when %s', ([, before, required_steps]) => {
    const board = shop(before);
    board.create({ repository: IN_SHOP.repository });
    board.set({ required_steps });
    board.claim('t', { commit: COMMIT });
    expect(board.task().verification_steps).toMatchObject([SUITE]);
  });

  it('cannot share a name with another default step', () => {
    expect(shop().update({ required_steps: [LINT], default_steps: [{ ...SUITE, name: 'lint' }] })).toBe('E_VALIDATION');
  });

  it('outlast an update that does not name them', () => {
    const board = shop({ required_steps: [SUITE], protect: ['ci/**'], branch: 'trunk' });
    board.update({ setup: 'npm ci' });
    expect(board.registry.repositories.get('shop')).toMatchObject({
      required_steps: [SUITE],
      protect: ['ci/**'],
      branch: 'trunk',
    });
  });

  it('reach an open task with its next claim, whatever its own steps are called', () => {
    const board = shop({ required_steps: [LINT] });
    board.create({ ...IN_SHOP, protect: ['own'] });
    board.set({ required_steps: [{ ...SUITE, name: 'check' }], protect: ['ci/**'] });
    expect(board.claim('t', { commit: COMMIT })).toBe('floor.applied claim.submitted');
    expect(board.steps()).toEqual(['check (required)', 'check']);
    expect(board.dispatch().repository?.protect).toEqual(['own', 'ci/**']);
    board.report('failed');
    expect(board.pass()).toBe('claim.submitted run.finished claim.verified');
    expect(board.unmet()).toBeUndefined();
  });
});

it('lets only the listed assigners and admins create tasks', () => {
  const board = shop({ assigners: ['builder'] });
  expect(board.create(IN_SHOP)).toBe('E_FORBIDDEN');
  expect(board.create(IN_SHOP, 'admin')).toBe('task.created');
  expect(board.create({ ...IN_SHOP, id: 'u', assignee: 'teammate' }, 'builder')).toBe('task.created');
});

it('lets no contract accept what the repository forbids, not even an older one', () => {
  const board = shop();
  const terms = { ...IN_SHOP, accept_disclosures: ['tests_changed' as const] };
  board.create(terms);
  board.set({ never_accept: ['tests_changed'] });
  expect(board.create({ ...terms, id: 'u' })).toBe('E_VALIDATION');
  expect(board.pass(HOLD)).toContain('claim.held');
  board.run('lead', 'approve', { task_id: 't', decision: 'approved', acknowledge: ['tests_changed'] });
  expect([board.task().status, board.unmet()]).toEqual(['verified', undefined]);
});

describe('a verdict', () => {
  it.for([
    ['has the default steps', [], undefined],
    ['repeats them before its own', [SUITE, STEP], undefined],
    ['replaces them', [STEP], 'did not run the repository’s step step-1'],
    ['repeats them after its own', [STEP, SUITE], 'did not run'],
    ['narrows them', [{ ...SUITE, must_pass: ['one'] }], 'did not run'],
    ['softens them', [{ ...SUITE, soft: true }, STEP, LINT], 'did not run'],
  ] as const)('is held to the default steps where the contract %s', ([, steps, fault]) => {
    const board = shop({ default_steps: [SUITE] });
    board.create({ ...IN_SHOP, verification_steps: structuredClone(steps) as never });
    board.pass();
    expect(board.unmet()).toEqual(fault && expect.stringContaining(fault));
  });

  it.for([
    [{ required_steps: [SUITE] }, 'step required-1'],
    [{ protect: ['ci/**'] }, 'protected ci/**'],
    [{ assigners: ['builder'] }, 'owner, who assigned t'],
    [{ never_accept: ['tests_changed'] }, 'accepted tests_changed in advance'],
  ] as const)('stops counting when the floor rises to %j', ([floor, fault]) => {
    const board = shop();
    board.create({ ...IN_SHOP, accept_disclosures: ['tests_changed'] });
    board.pass(HOLD);
    expect(board.unmet()).toBeUndefined();
    board.set(floor);
    expect(board.unmet()).toContain(fault);
  });
});
