import { eventData } from '@countersign/contracts/event';
import type { Problem } from '@countersign/contracts/problem';
import { Task } from '@countersign/contracts/task';
import { describe, expect, it } from 'vitest';
import { Board, COMMIT, given, IN_SHOP, STEP } from '../testing/board';
import type { NewTask } from './create-task';

const task_id = 't';
const RECONCILER = 'service:reconciler';
const HIDDEN = { name: 'secret', hidden: true, digest: 'd'.repeat(64), bytes: 1 } as const;

const queued = (terms: Partial<NewTask> = {}, by?: string) => given({ assignee: undefined, ...terms }, by);
const add = (board: Board, id: string, terms: Partial<NewTask> = {}, by?: string) =>
  board.create({ id, assignee: undefined, ...terms }, by);

/** Answers with the id of the task that was handed out. */
function take(board: Board, by = 'builder', labels?: string[]) {
  board.run(by, 'take_task', { labels, lease: 60 });
  return (board.answer as Partial<Task>).id;
}

const lapse = (board: Board, expires_at = board.task().lease!.expires_at!) =>
  board.run(RECONCILER, 'lapse_lease', { task_id, expires_at });

function taken(terms?: Partial<NewTask>) {
  const board = queued(terms);
  take(board);
  return board;
}

describe('the next task', () => {
  it('goes by priority and then by age, among those that are ready and nobody’s', () => {
    const board = queued({ priority: -1 });
    add(board, 'old');
    add(board, 'new', { priority: 0 });
    add(board, 'urgent', { priority: 5 });
    add(board, 'waiting', { priority: 9, depends_on: ['t'] });
    add(board, 'given', { priority: 9, assignee: 'builder' });
    expect(Array.from({ length: 5 }, () => take(board))).toEqual(['urgent', 'old', 'new', 't', undefined]);
  });

  it('has every label that was asked for', () => {
    const board = queued({ labels: ['gpu'] });
    add(board, 'both', { labels: ['linux', 'gpu'] });
    const wishes = [['gpu', 'linux'], ['linux'], []];
    expect(wishes.map((labels) => take(board, 'builder', labels))).toEqual(['both', undefined, 't']);
  });

  it.each<Partial<NewTask>>([
    { accept_disclosures: ['flaky'] },
    { close_on_artifact: true, artifact: '/done' },
    { verification_steps: [HIDDEN] },
    IN_SHOP,
  ])('is not for its assigner under %j', (terms) => {
    const board = new Board();
    board.run('admin', 'update_repository', { name: 'shop', default_steps: [{ type: 'test', command: 'npm test' }] });
    add(board, 't', terms, 'builder');
    add(board, 'plain', { repository: IN_SHOP.repository }, 'builder');
    expect([take(board), take(board), board.answer]).toEqual(['plain', undefined, { passed_over: true }]);
    expect(take(board, 'teammate')).toBe('t');
  });

  it('is not for the only one who oversees it, or a task above it', () => {
    const board = queued({}, 'admin');
    expect(take(board, 'admin')).toBeUndefined();
    add(board, 'child', { parent: 't' }, 'admin');
    board.tasks.set('child', { ...board.task('child'), assigner: 'owner' });
    add(board, 'other');
    expect([take(board, 'admin'), take(board, 'admin'), take(board)]).toEqual(['other', undefined, 'child']);
  });

  it('is never a pull request’s own, which is not given back either', () => {
    const board = queued();
    board.tasks.set('t', { ...board.task(), assigner: 'service:forge' });
    expect(take(board)).toBeUndefined();
    board.run('builder', 'start_task', { task_id });
    expect(board.run('builder', 'release_task', { task_id })).toBe('E_INVALID_STATE');
  });
});

describe('a race for a task', () => {
  it.each(['accept_task', 'start_task'] as const)('is lost at %s without an event', (operation) => {
    const board = queued();
    board.run('builder', operation, { task_id });
    const { position } = board;
    expect([board.run('teammate', operation, { task_id }), board.position]).toEqual(['E_TAKEN', position]);
  });

  it('is none when the assigner gave the task to another', () => {
    const board = given();
    expect([board.run('teammate', 'start_task', { task_id }), board.log.at(-1)?.type]).toEqual([
      'E_FORBIDDEN',
      'command.refused',
    ]);
  });
});

describe('a lease', () => {
  it('lapses at no strike, and its holder stays a maker', () => {
    const board = taken();
    expect(lapse(board)).toBe('task.released task.ready');
    expect(board.task()).toMatchObject({ status: 'pending', assignee: undefined, lease: undefined, strikes: 0 });
    take(board, 'teammate');
    board.claim('t', {}, 'teammate');
    expect(board.verify('t', 'builder')).toBe('E_SELF_VERIFY');
    for (const { type, data } of board.log) expect(eventData[type].parse(data)).toEqual(data);
    expect(Task.parse(board.task())).toEqual(board.task());
  });

  it('is renewed by its holder’s work, and by nobody else’s', () => {
    const board = taken();
    const { expires_at } = board.task().lease!;
    board.run('auditor', 'record_check', { task_id, name: 'Looked', passed: true });
    expect(board.task().lease!.expires_at).toBe(expires_at);
    board.run('builder', 'record_check', { task_id, name: 'Ran', passed: true });
    expect(lapse(board, expires_at)).toBe('');
  });

  it('stands still while a claim is judged or the task is blocked, and then starts afresh', () => {
    const board = taken();
    const { expires_at } = board.task().lease!;
    board.claim();
    expect([board.task().lease, lapse(board, expires_at)]).toEqual([{ seconds: 60 }, '']);
    board.reject();
    expect(Date.parse(board.task().lease!.expires_at!) - Date.parse(board.task().status_since)).toBe(60_000);
    expect(board.run(RECONCILER, 'mark_abandoned', { task_id, last_heartbeat: '2028' })).toBe('');
    board.run('builder', 'block_task', { task_id, reason: 'No access' });
    expect(board.task().lease).toEqual({ seconds: 60 });
    board.run('owner', 'assign_task', { task_id, assignee: 'teammate' });
    expect(board.task().lease).toBeUndefined();
  });

  it('that has lapsed lets a late claim count only while nobody else has the task', () => {
    const [alone, late] = [taken(), taken()];
    lapse(alone);
    expect([alone.claim(), alone.task().lease]).toEqual(['task.assigned claim.submitted', { seconds: 60 }]);

    lapse(late);
    take(late, 'teammate');
    late.finish('t', 'teammate');
    const { position } = late;
    const calls = (['start_task', 'block_task', 'release_task'] as const).map((name) =>
      late.run('builder', name, { task_id, reason: 'r' }),
    );
    expect([...calls, late.claim(), late.position]).toEqual([...Array(4).fill('E_RELEASED'), position]);
    expect((late.answer as Problem).message).toMatch(/Your lease lapsed at 2027.*teammate’s/);
  });

  it('escalates a task that ten workers in turn did not keep', () => {
    const board = queued();
    for (let round = 1; round <= 10; round++) {
      expect(take(board)).toBe('t');
      if (round % 2) lapse(board);
      else board.run('builder', 'release_task', { task_id, reason: 'Out of memory' });
    }
    expect(board.task().escalation).toMatchObject({ reason: 'releases', detail: expect.stringContaining('memory') });
    board.run('owner', 'resolve_escalation', { task_id, action: 'resume', guidance: 'Use the large machine' });
    expect(take(board)).toBe('t');
  });
});

describe('giving a task back', () => {
  it.each([
    ['builder', 'given_back'],
    ['owner', 'taken_back'],
    ['lead', 'taken_back'],
    ['teammate', 'E_FORBIDDEN'],
  ])('by %s is %s', (by, outcome) => {
    const board = taken();
    const answer = board.run(by, 'release_task', { task_id });
    expect(board.task().releases?.[0]?.cause ?? answer).toBe(outcome);
  });

  it('sheds neither an open claim nor a strike', () => {
    const board = taken();
    board.claim();
    expect(board.run('builder', 'release_task', { task_id })).toBe('E_INVALID_STATE');
    board.reject();
    board.run('builder', 'release_task', { task_id });
    expect(board.task()).toMatchObject({ status: 'pending', strikes: 1 });
  });
});

describe('task.ready', () => {
  const announced = (board: Board) => board.log.flatMap(({ type, subject }) => (type === 'task.ready' ? subject : []));

  it('comes for each task of a plan once it waits on nothing, and not for one that stands alone', () => {
    const board = queued();
    const entry = (key: string, more = {}) => ({ key, digest: key, title: key, acceptance_criteria: ['c'], ...more });
    const tasks = [entry('top'), entry('a', { parent: 'top' }), entry('b', { parent: 'top', depends_on: ['a', 't'] })];
    board.run('owner', 'apply_plan', { name: 'p', tasks });
    board.finish('p-a');
    expect(announced(board)).toEqual(['p-a']);
    board.finish('t');
    board.finish('p-b');
    add(board, 'late', { depends_on: ['t'] });
    expect(announced(board)).toEqual(['p-a', 'p-b', 'p-top', 'late']);
  });
});

it('a verdict’s event names the repository, the commit and the claimant, and the stored verdict does not', () => {
  const board = given({ ...IN_SHOP, verification_steps: [STEP] });
  const judge = (outcome: 'passed' | 'failed', disclosures: { code: 'flaky'; detail: string }[] = []) => {
    board.claim('t', { commit: COMMIT });
    board.report(outcome, { disclosures });
  };
  judge('failed');
  for (const decision of ['rejected', 'approved'] as const) {
    judge('passed', [{ code: 'flaky', detail: 'd' }]);
    board.run('owner', 'approve', { task_id, decision, notes: 'n', acknowledge: ['flaky'] });
  }
  const verdicts = board.log.filter(({ type }) => /^claim\.(?!submitted)/.test(type));
  const work = { repository: 'shop', commit: COMMIT, claimant: 'builder' };
  expect(verdicts).toMatchObject(
    ['rejected', 'held', 'declined', 'held', 'approved'].map((type) => ({ type: `claim.${type}`, data: work })),
  );
  expect(Task.parse(board.task())).toEqual(board.task());
});

describe('a maker who no longer has the task', () => {
  const supersede = (board: Board, by: string, supersedes = 't') =>
    add(board, `after-${supersedes}`, { supersedes }, by);

  it.each(['lapsed', 'reassigned'])('cannot supersede another’s verified work (%s)', (how) => {
    const board = taken(IN_SHOP);
    if (how === 'lapsed') lapse(board);
    board.run('owner', 'assign_task', { task_id, assignee: 'teammate' });
    board.claim('t', { commit: COMMIT }, 'teammate');
    board.report('passed');
    expect(board.task().status).toBe('verified');
    expect(supersede(board, 'builder')).toBe('E_FORBIDDEN');
    expect(supersede(board, 'teammate')).toContain('task.superseded');
  });

  it('cannot supersede one that was released from them, nor its successor', () => {
    const board = taken();
    lapse(board);
    take(board, 'teammate');
    board.run('owner', 'cancel_task', { task_id });
    expect(supersede(board, 'builder')).toBe('E_FORBIDDEN');
    supersede(board, 'teammate');
    board.run('owner', 'cancel_task', { task_id: 'after-t' });
    expect(supersede(board, 'builder', 'after-t')).toBe('E_FORBIDDEN');
  });

  it('can once they have taken it again', () => {
    const board = taken();
    lapse(board);
    take(board);
    board.run('owner', 'cancel_task', { task_id });
    expect(supersede(board, 'builder')).toContain('task.superseded');
  });
});
