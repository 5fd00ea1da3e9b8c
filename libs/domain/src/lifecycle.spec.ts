import { openEscalation } from '@countersign/contracts/open-notices';
import { describeShownBy } from '@countersign/contracts/describe-shown';
import { describe, expect, it } from 'vitest';
import { gateSettingsOf, openRun } from './dispatch';
import { Board, COMMIT, FINDING, given, STEP } from './testing/board';

const task_id = 't';
const withSteps = () => given({ verification_steps: [STEP] });
const REPOSITORY = { name: 'shop', base: 'b'.repeat(40) };

describe('the way to a claim', () => {
  it('is not reassigned or cancelled by someone who read an earlier status', () => {
    const board = given({});
    const { status_since } = board.task();
    board.run('builder', 'start_task', { task_id });
    expect(board.run('owner', 'assign_task', { task_id, status_since, assignee: 'builder' })).toBe('E_INVALID_STATE');
    expect(board.run('owner', 'cancel_task', { task_id, status_since })).toBe('E_INVALID_STATE');
  });

  it('goes through assign, accept, start and block', () => {
    const board = given({ assignee: undefined });
    const statusAfter = (outcome: string) => `${outcome} → ${board.task().status}`;
    expect(statusAfter(board.run('owner', 'assign_task', { task_id, assignee: 'builder' }))).toBe(
      'task.assigned → assigned',
    );
    expect(statusAfter(board.run('builder', 'accept_task', { task_id }))).toBe('task.accepted → accepted');
    expect(statusAfter(board.run('builder', 'start_task', { task_id }))).toBe('task.started → in_progress');
    expect(statusAfter(board.run('builder', 'block_task', { task_id, reason: 'No access' }))).toBe(
      'task.blocked → blocked',
    );
    expect(statusAfter(board.claim())).toBe('claim.submitted → claimed');
  });

  it('makes the claimant of an unassigned task its assignee, and lets nobody claim another’s', () => {
    const board = given({ assignee: undefined });
    board.claim('t', {}, 'teammate');
    board.reject();
    expect(board.task()).toMatchObject({ assignee: 'teammate', makers: ['teammate'] });
    expect(board.claim()).toBe('E_FORBIDDEN');
  });

  it('records a refusal on the task, and changes nothing else', () => {
    const board = given();
    board.verify('t', 'builder');
    expect(board.log.at(-1)).toMatchObject({
      type: 'command.refused',
      actor: 'builder',
      data: { code: 'E_SELF_VERIFY' },
    });
    expect(board.task().status).toBe('assigned');
  });
});

describe('rule 2: the worker cannot touch the contract', () => {
  const amendments = [
    ['add_steps', { verification_steps: [{ ...STEP, name: 'more' }] }],
    ['grant_waiver', { code: 'debt_marker_found', reason: 'Tracked' }],
    ['move_base', { base: COMMIT }],
    ['cancel_task', {}],
  ] as const;

  it.each(amendments)('%s is the assigner’s, unless the assigner is a maker', (name, input) => {
    const terms = { verification_steps: [STEP], repository: REPOSITORY };
    const amend = (board: Board, by: string) => board.run(by, name, { task_id, ...input } as never);
    expect(amend(given(terms), 'builder')).toBe('E_CONTRACT_LOCKED');
    expect(amend(given(terms, 'builder'), 'builder')).toBe('E_CONTRACT_LOCKED');
    expect(amend(given({ ...terms, assignee: 'admin' }), 'admin')).toBe('E_CONTRACT_LOCKED');
    expect(amend(given(terms), 'auditor')).toBe('E_FORBIDDEN');
    expect(amend(given(terms), 'owner')).not.toMatch(/^E_/);
  });

  it('lets no maker turn an overseer into a maker', () => {
    const board = given({ on_rejection: 'close' });
    expect(board.create({ id: 'child', parent: 't', assignee: 'admin' }, 'builder')).toBe('E_CONTRACT_LOCKED');
    expect(board.strike().create({ id: 'next', supersedes: 't', assignee: 'admin' }, 'builder')).toBe(
      'E_CONTRACT_LOCKED',
    );
    expect(given({}, 'builder').run('builder', 'assign_task', { task_id, assignee: 'admin' })).toBe(
      'E_CONTRACT_LOCKED',
    );
  });

  it('lets no maker hide a step from whoever must approve it', () => {
    const verification_steps = [{ hidden: true as const, digest: 'd', bytes: 1 }];
    expect(given({ verify_by: 'steps' }).run('builder', 'add_steps', { task_id, verification_steps })).toBe(
      'E_VALIDATION',
    );
    expect(new Board().create({ verification_steps }, 'builder')).toBe('E_VALIDATION');
  });

  it('lets no maker undo a manager’s cancellation by starting over', () => {
    const board = given().strike(3);
    board.run('lead', 'resolve_escalation', { task_id, action: 'cancel' });
    expect(board.create({ id: 'next', supersedes: 't' }, 'builder')).toBe('E_CONTRACT_LOCKED');
    expect(board.create({ id: 'next', supersedes: 't' })).toBe('task.created task.superseded');
  });

  it('forgets what an assigner waived and accepted before they took the task', () => {
    const board = given(
      { assignee: undefined, verification_steps: [STEP], accept_disclosures: ['self_authored_steps'] },
      'builder',
    );
    board.run('builder', 'grant_waiver', { task_id, code: 'debt_marker_found', reason: 'Mine' });
    board.claim();
    expect(gateSettingsOf(board.registry, board.task()).waivers).toEqual([]);
    expect(board.report('passed')).toBe('run.finished claim.held');
  });
});

describe('rule 3: a claim carries evidence', () => {
  it('needs the commit and each listed kind', () => {
    const board = given({ repository: REPOSITORY, evidence_required: ['lint'] });
    const evidence = [{ kind: 'lint', digest: 'd', bytes: 1 }];
    expect(board.claim('t', { evidence })).toBe('E_EVIDENCE_REQUIRED');
    expect(board.claim('t', { commit: COMMIT })).toBe('E_EVIDENCE_REQUIRED');
    expect(board.claim('t', { commit: COMMIT, evidence })).toBe('claim.submitted');
    expect(board.claim('t', { commit: COMMIT, evidence })).toBe('E_INVALID_STATE');
  });

  it('needs the commit when a step names it', () => {
    expect(given({ verification_steps: [{ ...STEP, expect: ['contains:{{commit}}'] }] }).claim()).toBe(
      'E_EVIDENCE_REQUIRED',
    );
  });

  it('counts only the current run, once', () => {
    const board = withSteps();
    board.claim();
    const first = openRun(board.task());
    expect(board.run('owner', 'add_steps', { task_id, verification_steps: [{ ...STEP, name: 'more' }] })).toBe(
      'steps.added run.started',
    );
    expect(board.report('passed', {}, 't', first)).toBe('');
    const second = openRun(board.task());
    expect(board.report('failed')).toBe('run.finished claim.rejected');
    expect(board.report('failed', {}, 't', second)).toBe('');
    expect(board.task().strikes).toBe(1);
  });

  it('voids the run when the task leaves `claimed`', () => {
    const board = withSteps();
    board.claim();
    const run = openRun(board.task());
    board.run('owner', 'cancel_task', { task_id });
    expect(board.report('passed', {}, 't', run)).toBe('');
    expect(board.task()).toMatchObject({ status: 'cancelled', claims: [{ status: 'void' }] });
  });

  it('takes no result from another pool', () => {
    const board = new Board();
    board.savePool('gpu');
    board.create({ verification_steps: [STEP], pool: 'gpu' });
    board.claim();
    expect(board.report('passed')).toBe('');
  });

  it('does not let a verdict on one claim land on the next', () => {
    const board = given().strike();
    board.claim();
    expect(board.run('auditor', 'verify', { task_id, verdict: 'verified', claim: 1 })).toBe('E_INVALID_STATE');
  });
});

describe('rule 4: a maker never verifies', () => {
  it('holds for either verdict, for an earlier assignee and for an admin', () => {
    const board = given({ assignee: 'teammate' });
    board.run('owner', 'assign_task', { task_id, assignee: 'builder' });
    board.claim('t', {}, 'admin');
    for (const maker of ['teammate', 'builder', 'admin']) {
      expect([board.verify('t', maker), board.reject('t', maker)]).toEqual(['E_SELF_VERIFY', 'E_SELF_VERIFY']);
    }
    expect(board.verify('t', 'lead')).toBe('E_FORBIDDEN');
    expect(board.verify()).toBe('claim.verified');
  });

  it('holds for the maker of a superseded task, and of a grandchild', () => {
    const board = given({ on_rejection: 'close' }).strike();
    board.create({ id: 'next', supersedes: 't', assignee: 'admin' });
    board.create({ id: 'child', parent: 'next', assignee: 'admin' });
    board.create({ id: 'grandchild', parent: 'child', assignee: undefined });
    board.finish('grandchild', 'teammate');
    board.finish('child', 'admin');
    board.claim('next', {}, 'admin');
    expect([board.verify('next', 'builder'), board.verify('next', 'teammate')]).toEqual([
      'E_SELF_VERIFY',
      'E_SELF_VERIFY',
    ]);
  });
});

describe('rule 5: who judges', () => {
  it('lets nobody pass steps that have not passed', () => {
    const board = given({ verification_steps: [STEP], verify_by: 'both' });
    board.claim();
    expect(board.verify('t', 'admin')).toBe('E_STEPS_NOT_PASSED');
    expect(board.report('passed')).toBe('run.finished');
    expect(board.verify()).toBe('claim.verified');
  });

  it('lets no reviewer pass a commit that was not fetched', () => {
    const board = given({ repository: REPOSITORY });
    board.claim('t', { commit: COMMIT });
    expect(board.verify()).toBe('E_STEPS_NOT_PASSED');
  });

  it.each([
    ['passed', 'verified'],
    ['failed', 'blocked'],
  ] as const)('closes on an artifact in a repository only by its run: %s leaves it %s', (outcome, status) => {
    const board = given({ repository: REPOSITORY, artifact: 'notes.md', close_on_artifact: true });
    board.run('builder', 'block_task', { task_id, reason: 'Waiting' });
    expect(board.run('service:reconciler', 'close_on_artifact', { task_id, found: 'notes.md', commit: COMMIT })).toBe(
      'claim.submitted',
    );
    board.report(outcome);
    expect(board.task()).toMatchObject({ status, strikes: 0 });
  });

  it.each([
    ['a step is missing', { steps: [] }, 'run.inconclusive'],
    ['a step failed', { steps: [{ name: 'check', status: 'failed' as const }] }, 'run.finished claim.rejected'],
    ['a finding blocks', { findings: [FINDING] }, 'run.finished claim.rejected'],
  ])('does not believe "passed" when %s', (_, result, events) => {
    const board = withSteps();
    board.claim();
    expect(board.report('passed', result)).toBe(events);
  });

  it('verifies nothing on soft steps, until someone adds a hard one', () => {
    const board = given({ verification_steps: [{ ...STEP, name: 'hint', soft: true }], verify_by: 'steps' });
    expect(board.claim()).toBe('E_STEPS_REQUIRED');
    expect(board.run('builder', 'add_steps', { task_id, verification_steps: [STEP] })).toBe('steps.added');
    board.claim();
    board.report('passed');
    expect(board.task()).toMatchObject({ status: 'awaiting_approval', disclosures: [{ code: 'self_authored_steps' }] });
  });

  it('requires steps everywhere when an admin says so', () => {
    const board = given();
    board.run('admin', 'set_policy', { require_steps: true });
    expect(board.claim()).toBe('E_STEPS_REQUIRED');
  });

  it.each([
    [['met'], 'verified'],
    [['unmet'], 'in_progress'],
    [['unverifiable'], 'claimed'],
    [[], 'claimed'],
  ] as const)('takes a reviewer agent’s %j as %s', (statuses, status) => {
    const board = given();
    board.claim();
    board.report('passed', {
      review: { agent: 'a', notes: 'n', criteria: statuses.map((status) => ({ criterion: 'Works', status })) },
    });
    expect(board.task().status).toBe(status);
  });

  it.each([
    ['met', 'verified', /^The reviewer agent a checked/m],
    ['unmet', 'in_progress', /^$/],
    ['unverifiable', 'verified', /^Nobody checked/m],
    [undefined, 'verified', /^Nobody checked/m],
  ] as const)('takes an optional review’s %s as %s, and says who checked', (status, outcome, said) => {
    const verification_steps = [{ type: 'command' as const, command: 'true' }];
    const board = given({ verification_steps, verify_by: 'both', review_optional: true });
    board.claim();
    board.report('passed', {
      review: status && { agent: 'a', notes: 'n', criteria: [{ criterion: 'Works', status }] },
    });
    expect(board.task().status).toBe(outcome);
    expect(describeShownBy(board.task().claims[0]!) ?? '').toMatch(said);
  });
});

describe('rule 6: a rejection names the gap', () => {
  it.each([undefined, ' ', '\u200b'])('needs notes, not %j', (notes) => {
    const board = given();
    board.claim();
    expect(board.run('auditor', 'verify', { task_id, verdict: 'rejected', notes })).toBe('E_VALIDATION');
  });

  it('lets a closed task be superseded once, and an open one never', () => {
    const board = given({ on_rejection: 'close' });
    expect(board.create({ id: 'early', supersedes: 't' })).toBe('E_INVALID_STATE');
    expect(board.strike().task().status).toBe('rejected');
    expect(board.create({ id: 'next', supersedes: 't' })).toBe('task.created task.superseded');
    expect(board.create({ id: 'again', supersedes: 't' })).toBe('E_INVALID_STATE');
  });

  it('keeps the whole contract, and its assigner, in a maker’s successor', () => {
    const board = given({ on_rejection: 'close', verification_steps: [STEP], stage: 'publish' }).strike();
    for (const change of [
      { acceptance_criteria: ['Easier'] },
      { stage: 'internal' as const },
      { verification_steps: [{ ...STEP, command: 'true' }] },
    ]) {
      expect(board.create({ id: 'next', supersedes: 't', ...change }, 'builder')).toBe('E_CONTRACT_LOCKED');
    }
    board.create({ id: 'next', supersedes: 't' }, 'builder');
    expect(board.task('next')).toMatchObject({
      assigner: 'owner',
      stage: 'publish',
      strikes: 1,
      verification_steps: [{ ...STEP, author: 'owner' }],
    });
  });
});

describe('rule 7: three strikes escalate', () => {
  it('in the same decision as the third rejection', () => {
    const board = given().strike(2);
    board.claim();
    expect(board.reject()).toBe('claim.rejected task.escalated notice.opened');
    expect(board.claim()).toBe('E_INVALID_STATE');
  });

  it('along a chain of successors', () => {
    const board = given({ on_rejection: 'close' }).strike();
    board.create({ id: 'second', supersedes: 't' }, 'builder');
    board.strike(1, 'second').create({ id: 'third', supersedes: 'second' }, 'builder');
    expect(board.strike(1, 'third').task('third')).toMatchObject({ status: 'escalated', strikes: 3 });
  });

  it('and a manager, at any height, grants three more', () => {
    const board = given().strike(3);
    const resume = (by: string) =>
      board.run(by, 'resolve_escalation', { task_id, action: 'resume', guidance: 'Read the log' });
    expect([resume('builder'), resume('auditor'), board.verify('t', 'admin')]).toEqual([
      'E_CONTRACT_LOCKED',
      'E_FORBIDDEN',
      'E_INVALID_STATE',
    ]);
    expect(resume('director')).toBe('task.resumed notice.closed');
    expect(board.strike(2).task().status).toBe('in_progress');
    expect(board.strike().task()).toMatchObject({ status: 'escalated', strikes: 6 });
  });

  it.each([
    { action: 'resume', guidance: 'Go on' },
    { action: 'reassign', assignee: 'teammate' },
    { action: 'cancel' },
  ] as const)('but cannot $action on an escalation that is over', (resolution) => {
    const board = given().strike(3);
    const first = openEscalation(board.task());
    board.run('lead', 'resolve_escalation', { task_id, action: 'resume', guidance: 'Read', notice_id: first });
    const second = openEscalation(board.strike(3).task());
    const resolve = (notice_id?: string) =>
      board.run('lead', 'resolve_escalation', { task_id, ...resolution, notice_id });
    expect(resolve(first)).toBe('E_INVALID_STATE');
    expect(resolve(second)).toMatch(/^task\.(resumed|cancelled)/);
  });

  it('or resumes with another assignee', () => {
    const board = given().strike(3);
    board.run('lead', 'resolve_escalation', { task_id, action: 'resume', guidance: 'Go on', assignee: 'teammate' });
    expect(board.task()).toMatchObject({ status: 'assigned', assignee: 'teammate', guidance: 'Go on' });
  });

  it('or reassigns, or cancels', () => {
    const board = given().strike(3);
    board.run('lead', 'resolve_escalation', { task_id, action: 'reassign', assignee: 'teammate' });
    expect(board.task()).toMatchObject({ status: 'assigned', assignee: 'teammate', makers: ['builder', 'teammate'] });
    expect(given().strike(3).run('lead', 'resolve_escalation', { task_id, action: 'cancel' })).toBe(
      'task.cancelled notice.closed',
    );
  });
});

it('rule 8: could not check costs no strike, and escalates when it persists', () => {
  const board = withSteps();
  board.claim();
  const pauses = [];
  // Runs that were lost with NATS's store use up no attempts.
  for (const run of [1, 2, 3]) board.run('service:reconciler', 'restart_run', { task_id, claim: 1, run });
  for (let run = 4; board.task().status === 'claimed'; run++) {
    board.report('inconclusive', { reason: 'No registry' });
    const event = board.log.findLast(({ type }) => type === 'run.inconclusive')!;
    pauses.push((Date.parse(board.task().claims[0]!.inconclusive!.retry_at) - Date.parse(event.time)) / 1000);
    board.run('service:reconciler', 'restart_run', { task_id, claim: 1, run });
  }
  expect(pauses).toEqual([1, 3, 9, 27, 81, 0]);
  expect(board.task()).toMatchObject({ strikes: 0, escalation: { reason: 'inconclusive' } });
});

it('rule 9: a gate’s refusal costs no strike, and ten in a row escalate', () => {
  const board = given();
  const refuse = (times: number) => Array.from({ length: times }, () => board.claim('t', { findings: [FINDING] }));
  expect(new Set(refuse(9))).toEqual(new Set(['E_GATE_REFUSED']));
  expect(board.task()).toMatchObject({ status: 'assigned', strikes: 0 });
  board.strike();
  refuse(9);
  expect(board.task().status).toBe('in_progress');
  refuse(1);
  expect(board.task().escalation?.reason).toBe('refusals');
});
