import type { Disclosure } from '@countersign/contracts/disclosure';
import { eventData } from '@countersign/contracts/event';
import { Task } from '@countersign/contracts/task';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { evolve } from './evolve';
import { emptyInstallation, evolveInstallation } from './installation';
import { Board, COMMIT, FINDING, IN_SHOP, PEOPLE, STEP } from './testing/board';

const id = fc.constantFrom('a', 'a', 'b', 'c');
const anyone = fc.constantFrom(...Object.keys(PEOPLE));
const worker = fc.constantFrom('builder', 'builder', 'teammate', 'admin');
const boss = fc.constantFrom('owner', 'owner', 'admin', 'lead', 'builder');
const sometimes = <Value>(value: fc.Arbitrary<Value>) => fc.option(value, { nil: undefined, freq: 2 });
const rarely = <Value>(value: fc.Arbitrary<Value>) => fc.oneof({ weight: 4, arbitrary: fc.constant(undefined) }, value);

const terms = fc.record({
  id,
  assignee: sometimes(worker),
  verification_steps: sometimes(fc.constant([STEP])),
  verify_by: rarely(fc.constantFrom('steps', 'review', 'both')),
  on_rejection: rarely(fc.constant('close')),
  stage: rarely(fc.constant('publish')),
  depends_on: rarely(fc.array(id, { maxLength: 1 })),
  parent: rarely(id),
  supersedes: rarely(id),
});

const move = <Args extends unknown[]>(
  weight: number,
  args: { [Key in keyof Args]: fc.Arbitrary<Args[Key]> },
  make: (board: Board, ...args: Args) => unknown,
) => ({
  weight,
  arbitrary: fc
    .tuple<Args>(...args)
    .map((given) =>
      Object.assign((board: Board) => make(board, ...given), { toString: () => `${make}${JSON.stringify(given)}` }),
    ),
});

const moves = fc.oneof(
  move(4, [terms, boss], (board, terms, by) => board.create(terms as never, by)),
  move(6, [id, worker, rarely(fc.constant([FINDING]))], (board, id, by, findings) =>
    board.claim(id, { findings: findings ?? [] }, by),
  ),
  move(4, [id, anyone], (board, id, by) => board.verify(id, by)),
  move(3, [id, anyone], (board, id, by) => board.reject(id, by)),
  move(
    5,
    [id, fc.constantFrom('passed', 'failed', 'inconclusive'), rarely(fc.record({ claim: fc.nat(2), run: fc.nat(2) }))],
    (board, id, outcome, run) => board.task(id) && board.report(outcome as never, {}, id, run as never),
  ),
  move(2, [id, anyone, fc.constantFrom('approved', 'rejected')], (board, task_id, by, decision) =>
    board.run(by, 'approve', {
      task_id,
      decision: decision as never,
      notes: 'n',
      acknowledge: ['no_provenance', 'self_authored_steps'],
    }),
  ),
  move(1, [id, boss, worker], (board, task_id, by, assignee) => board.run(by, 'assign_task', { task_id, assignee })),
  move(1, [id, anyone], (board, task_id, by) =>
    board.run(by, 'add_steps', { task_id, verification_steps: [{ type: 'command', command: 'true' }] }),
  ),
  move(1, [id, anyone], (board, task_id, by) => board.run(by, 'cancel_task', { task_id })),
  move(1, [id, anyone], (board, task_id, by) =>
    board.run(by, 'resolve_escalation', { task_id, action: 'resume', guidance: 'g' }),
  ),
  move(1, [id, worker], (board, task_id, by) => board.run(by, 'block_task', { task_id, reason: 'r' })),
  move(2, [worker], (board, by) => board.run(by, 'take_task', {})),
  move(1, [id, anyone], (board, task_id, by) => board.run(by, 'release_task', { task_id })),
  move(1, [id], (board, task_id) =>
    board.run('service:reconciler', 'lapse_lease', {
      task_id,
      expires_at: board.task(task_id)?.lease?.expires_at ?? '',
    }),
  ),
  move(1, [id], (board, task_id) => board.run('service:reconciler', 'close_on_artifact', { task_id, found: 'f' })),
  move(1, [id, fc.nat(2), fc.nat(2)], (board, task_id, claim, run) =>
    board.run('service:reconciler', 'restart_run', { task_id, claim, run }),
  ),
);

/** Read from the log alone, without the `makers` that the rules keep. */
function everWorkedOn(board: Board, id: string): string[] {
  const own = board.log.flatMap(({ subject, data }) => {
    const { assignee, claimant } = data as { assignee?: string; claimant?: string };
    return subject === id ? (assignee ?? claimant ?? []) : [];
  });
  const { supersedes, children } = board.task(id);
  return [...own, ...[supersedes ?? [], children].flat().flatMap((other) => everWorkedOn(board, other))];
}

it('never reaches verified but by an independent verdict on passed steps, whatever anyone does', () => {
  let verified = 0;
  const holds = (sequence: ((board: Board) => unknown)[]) => {
    const board = new Board();
    for (const next of sequence) {
      const final = [...board.tasks.values()].filter(({ status }) =>
        ['verified', 'rejected', 'cancelled'].includes(status),
      );
      next(board);
      for (const { id, status } of final) expect(board.task(id).status).toBe(status);
    }
    for (const task of board.tasks.values()) {
      expect(
        board.log.filter(({ subject }) => subject === task.id).reduce<Task | undefined>(evolve, undefined),
      ).toEqual(Task.parse(task));
      expect(task.claims.slice(0, -1).every(({ status }) => status === 'rejected' || status === 'void')).toBe(true);
      if (task.status !== 'verified') continue;
      verified++;
      const { verdict, approval, result } = task.claims.at(-1)!;
      expect(verdict?.verdict).toBe('verified');
      for (const judge of [verdict?.by, approval?.by]) expect(everWorkedOn(board, task.id)).not.toContain(judge);
      for (const { name } of task.verification_steps) expect(result?.steps).toContainEqual({ name, status: 'passed' });
      if (task.disclosures.length > 0) expect(approval?.decision).toBe('approved');
      for (const other of [...task.depends_on, ...task.children]) expect(board.task(other).status).toBe('verified');
    }
    for (const { type, data } of board.log) expect(eventData[type].parse(data)).toEqual(data);
  };
  fc.assert(fc.property(fc.array(moves, { minLength: 30, maxLength: 80 }), holds), { seed: 2027, numRuns: 500 });
  expect(verified).toBeGreaterThan(50);
});

const disclosure = fc.record({
  code: fc.constantFrom('flaky', 'tests_changed'),
  detail: fc.constant('d'),
  paths: fc.constantFrom(undefined, ['x'], ['x'], ['x'], ['x'], ['x', 'y']),
}) as fc.Arbitrary<Disclosure>;
const run = fc.record({
  tree: fc.constantFrom('one', 'one', 'two'),
  disclosures: fc.oneof(fc.constant([]), fc.tuple(disclosure), fc.tuple(disclosure)),
  flaky_on_base: rarely(fc.constant(['t'])),
});
const latestOf = (board: Board, id: string): string => {
  const next = board.task(id)?.superseded_by;
  return next ? latestOf(board, next) : id;
};

const movesAroundHolds = fc.oneof(
  move(2, [id, worker], (board, id, assignee) => board.create({ ...IN_SHOP, id, assignee, on_rejection: 'close' })),
  move(2, [id], (board, id) => {
    const supersedes = latestOf(board, id);
    return board.create({ id: `${supersedes}+`, supersedes, assignee: undefined }, board.task(id)?.assignee);
  }),
  move(
    8,
    [id, rarely(fc.constant([FINDING])), fc.constantFrom('passed', 'passed', 'passed', 'failed'), run],
    (board, first, findings, outcome, result) => {
      const id = latestOf(board, first);
      if (!board.task(id)) return;
      board.claim(id, { commit: COMMIT, findings: findings ?? [] }, board.task(id).assignee);
      board.report(outcome as never, result as never, id);
    },
  ),
  move(
    3,
    [
      id,
      fc.oneof(fc.constant('admin'), boss),
      fc.constantFrom('approved', 'rejected'),
      rarely(fc.nat(3)),
      sometimes(disclosure),
    ],
    (board, id, by, decision, claim, stand) =>
      board.run(by, 'approve', {
        task_id: latestOf(board, id),
        decision: decision as never,
        claim: claim ?? board.task(latestOf(board, id))?.claims.length,
        notes: 'n',
        acknowledge: ['flaky', 'tests_changed'],
        stand: stand && {
          accept: [{ code: (board.task(latestOf(board, id))?.disclosures[0] ?? stand).code as never, paths: ['x'] }],
        },
      }),
  ),
);

it('verifies no tree of which anything was ever disclosed, but on the word of someone who did not make it', () => {
  const reached = { approved: 0, replaced: 0, accepted: 0 };
  const holds = (sequence: ((board: Board) => unknown)[]) => {
    const board = new Board();
    for (const next of sequence) next(board);
    expect(evolveInstallation(emptyInstallation(), board.log)).toEqual(board.installation);
    for (const task of board.tasks.values()) {
      const lineage = board.log.filter(({ subject }) => subject?.[0] === task.id[0]);
      const own = lineage.filter(({ subject }) => subject === task.id);
      expect(own.reduce<Task | undefined>(evolve, undefined)).toEqual(Task.parse(task));
      if (task.superseded_by) continue;
      expect(task.strikes).toBe(lineage.filter(({ type }) => /^claim.(rejected|declined)/.test(type)).length);
      if (task.status !== 'verified') continue;
      const { result, approval } = task.claims.at(-1)!;
      const ever = lineage.flatMap(({ type, data }) =>
        type === 'run.finished' && data.result.tree === result?.tree ? data.result.disclosures : [],
      );
      const verifiedAt = own.findLast(({ type }) => /^claim.(verified|approved)/.test(type))!.position;
      const outsiders = board.log.filter(
        ({ position, actor }) => position < verifiedAt && !everWorkedOn(board, task.id).includes(actor),
      );
      for (const { code, paths } of ever) {
        if (approval?.acknowledged.includes(code)) reached.approved++;
        else {
          expect(paths).toEqual(['x']);
          expect(outsiders).toContainEqual(
            expect.objectContaining({ type: 'precedent.set', data: expect.objectContaining({ code }) }),
          );
          reached.accepted++;
        }
      }
      if (task.claims.some(({ replaced }) => replaced)) reached.replaced++;
    }
    for (const { type, data } of board.log) expect(eventData[type].parse(data)).toEqual(data);
  };
  fc.assert(fc.property(fc.array(movesAroundHolds, { minLength: 40, maxLength: 80 }), holds), {
    seed: 2027,
    numRuns: 600,
  });
  expect(Math.min(...Object.values(reached)), JSON.stringify(reached)).toBeGreaterThan(5);
});
