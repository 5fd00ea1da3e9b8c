import type { PullRequestStanding, PullRequestState } from '@countersign/contracts/operations/forge';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { openRun } from '../dispatch';
import { actionsOnTask } from '../inbox';
import { Board, STEP } from '../testing/board';

const [A, B, C, D] = [...'abcd'].map((digit) => digit.repeat(40)) as [string, string, string, string];
const HELD = { disclosures: [{ code: 'tests_changed' as const, detail: 'One is gone.' }] };
const BY_OWNER = { approvals: [{ user: 'hub:owner', url: 'https://hub.test/review' }] };

/** A pull request by `builder` in `shop`, and the forge service that reports it. */
class Pull extends Board {
  standing!: PullRequestStanding;
  state: PullRequestState = {
    ...{
      repository: 'shop',
      number: 7,
      url: 'https://hub.test/7',
      draft: false,
      title: 'Fix',
      commit: A,
    },
    ...{ target: 'main', into_branch: true, from_fork: false, author: 'hub:builder', contributors: [], says: {} },
    ...{ names: [], own_task: 'own', pool: 'default' },
  } as PullRequestState;

  constructor(state: Partial<PullRequestState> = {}) {
    super();
    Object.assign(this.state, state);
    this.setSteps([STEP]);
    for (const name of ['builder', 'owner', 'teammate'])
      this.run('admin', 'update_actor', { name, forge_users: [`hub:${name}`] });
  }

  setSteps = (default_steps: object[], more = {}) =>
    this.run('admin', 'update_repository', { name: 'shop', url: '/shop', default_steps, ...more } as never);

  tell(extra: Partial<PullRequestState> = {}) {
    const events = this.run('service:forge', 'follow_pull_request', { ...this.state, ...extra });
    this.standing = this.answer as PullRequestStanding;
    return events;
  }

  /** Changes the pull request, and answers with the events that follow. */
  becomes(change: Partial<PullRequestState> = {}, extra: Partial<PullRequestState> = {}) {
    Object.assign(this.state, change);
    expect(this.tell()).toBe('');
    return this.tell({ seen: this.standing.reference, ...extra });
  }

  closes = () => this.run('service:forge', 'close_pull_request', { own_tasks: [this.current.id], end: 'closed' });

  get current() {
    return this.task(this.standing.task!.id);
  }

  ends(...[outcome, more]: Parameters<Board['report']>) {
    this.report(outcome, more, this.current.id);
    this.tell();
    return this;
  }

  pushes(commit: string, ...end: Parameters<Board['report']>) {
    this.becomes({ commit });
    return this.ends(...end);
  }
}

describe('a pull request that names no task', () => {
  it('gets one with the repository’s steps, and each commit is claimed once', () => {
    const pull = new Pull({ contributors: ['hub:builder', 'hub:guest'] });
    expect(pull.becomes()).toBe('task.created maker.added claim.submitted');
    expect(pull.current).toMatchObject({
      ...{ id: 'own', kind: 'any', repository: { follow: 'main' }, makers: ['builder', 'hub:guest'] },
      verification_steps: [{ name: 'check', of_repository: true }],
    });
    expect(pull.becomes()).toBe('');
  });

  it('is not acted on by a replica that read it before the last claim', () => {
    const pull = new Pull();
    pull.becomes({ commit: B });
    expect(pull.tell({ commit: A, seen: 'none' })).toBe('');
    expect(pull.standing.due).toBe(true);
  });

  it('withdraws a claim that is still running, whose result then counts for nothing', () => {
    const pull = new Pull();
    pull.becomes();
    const run = openRun(pull.current);
    expect(pull.becomes({ commit: B })).toBe('claim.withdrawn claim.submitted');
    expect(pull.report('passed', {}, 'own', run)).toBe('');
    expect(pull.current).toMatchObject({ status: 'claimed', strikes: 0 });
  });

  it('is judged anew after a further push', () => {
    const pull = new Pull().pushes(A, 'passed');
    expect(pull.becomes({ commit: B })).toBe('task.created task.superseded claim.submitted');
    expect(pull.current).toMatchObject({ supersedes: 'own', status: 'claimed' });
  });

  it.for([
    ['another target', (pull: Pull) => void (pull.state.target = 'release')],
    ['other steps', (pull: Pull) => pull.setSteps([{ ...STEP, command: 'make all' }])],
    ['a title that no longer says refactor', (pull: Pull) => void (pull.state.says = {})],
    ['a title that says fix', (pull: Pull) => void (pull.state.says = { kind: 'refactor', late: true })],
  ] as const)('loses its verdict to %s', ([, change]) => {
    const pull = new Pull({ says: { kind: 'refactor' } }).pushes(A, 'passed');
    change(pull);
    expect(pull.becomes()).toBe('task.created task.superseded claim.submitted');
  });

  it('is struck for a push, and not for a draft, a conflict or a commit that was judged before', () => {
    const pull = new Pull({ draft: true }).pushes(A, 'failed');
    pull.state.draft = false;
    pull
      .pushes(B, 'failed')
      .pushes(C, 'failed', { conflict: true, base: A })
      .pushes(D, 'failed', { conflict: true, base: A });
    pull.pushes(B, 'failed');
    pull.becomes({}, { rerun: pull.standing.reference });
    expect(pull.ends('failed').current).toMatchObject({ status: 'in_progress', strikes: 1, claims: { length: 6 } });
  });

  it('does not claim a push again by itself when what it builds on does not fit together', () => {
    expect(new Pull().pushes(A, 'failed', { blocked: true }).becomes()).toBe('');
  });

  it('waits for a manager after the third strike, and then claims the push that waited', () => {
    const pull = new Pull().pushes(A, 'failed').pushes(B, 'failed').pushes(C, 'failed');
    expect(pull.becomes({ commit: D })).toBe('');
    expect(pull.standing.obstacle).toMatch(/until a manager resumes it/);
    pull.run('owner', 'resolve_escalation', { task_id: 'own', action: 'resume', guidance: 'Go on.' });
    expect(pull.becomes()).toBe('claim.submitted');
  });

  it('ends with the pull request, and goes on with its strikes if that is opened again', () => {
    const pull = new Pull().pushes(A, 'failed');
    expect(pull.closes()).toBe('task.cancelled');
    expect(pull.becomes()).toBe('task.created task.superseded claim.submitted');
    expect(pull.current.strikes).toBe(1);
  });

  it('does not escape its escalation by being closed and opened again', () => {
    const pull = new Pull().pushes(A, 'failed').pushes(B, 'failed').pushes(C, 'failed');
    pull.closes();
    expect([pull.becomes({ commit: D }), pull.standing.obstacle]).toEqual(['', expect.stringContaining('last strike')]);
  });

  it('is judged for a new target, though its work has landed on the old one', () => {
    const pull = new Pull({ target: 'old', into_branch: false }).pushes(A, 'passed');
    pull.run('service:reconciler', 'record_landing', { task_id: 'own', landed: { commit: B, branch: 'old' } });
    expect(pull.becomes()).toBe('');
    expect(pull.becomes({ target: 'main', into_branch: true })).toBe('task.created task.superseded claim.submitted');
  });

  it.for([
    ['is not fetched', {}, 'claimed'],
    ['is fetched and cannot be checked', { base: B }, 'escalated'],
  ] as const)('after ten runs in which its commit %s', ([, found, status]) => {
    const pull = new Pull();
    pull.becomes();
    for (let run = 1; run <= 10; run++) {
      pull.report('inconclusive', found, 'own');
      pull.run('service:reconciler', 'restart_run', { task_id: 'own', claim: 1, run });
    }
    expect(pull.current.status).toBe(status);
  });

  it('stays cancelled when a person cancelled it', () => {
    const pull = new Pull().pushes(A, 'failed');
    pull.run('owner', 'cancel_task', { task_id: 'own' });
    expect(pull.becomes()).toBe('');
  });

  it('takes no verdict from a task that someone gave its id, nor from a claim made in another way', () => {
    const pull = new Pull();
    pull.run('admin', 'register_repository', { name: 'lax', url: '/lax' });
    pull.create({ id: 'own', repository: { name: 'lax', follow: 'main' }, verification_steps: [STEP] });
    pull.claim('own', { commit: A });
    pull.report('passed', {}, 'own');
    expect(pull.becomes()).toBe('task.created task.superseded claim.submitted');
    pull.ends('failed').claim(pull.current.id, { commit: B, kind: 'refactor' });
    expect(pull.becomes({ commit: B })).toBe('claim.withdrawn claim.submitted');
  });

  it('says so when the repository has no step', () => {
    const pull = new Pull();
    pull.setSteps([]);
    expect([pull.becomes(), pull.standing.obstacle]).toEqual(['', expect.stringContaining('no step')]);
  });
});

describe('a hold', () => {
  it('is approved by a review, as that actor', () => {
    const pull = new Pull().pushes(A, 'passed', HELD);
    expect(pull.standing.approvers).toEqual(['hub:owner']);
    expect(pull.becomes({}, BY_OWNER)).toBe('claim.approved');
    expect(pull.current.claims[0]?.approval).toMatchObject({ by: 'owner', acknowledged: ['tests_changed'] });
  });

  it.for(['hub:builder', 'hub:teammate', 'hub:nobody', 'other:owner'])('is not approved by %s', (user) => {
    expect(new Pull().pushes(A, 'passed', HELD).becomes({}, { approvals: [{ user, url: 'u' }] })).toBe('');
  });

  it('is not approved by someone whom the floor does not let assign, or who wrote a commit', () => {
    const pull = new Pull().pushes(A, 'passed', HELD);
    pull.setSteps([STEP], { assigners: ['builder'] });
    expect(pull.becomes({}, BY_OWNER)).toBe('');
    expect(new Pull({ contributors: ['hub:owner'] }).pushes(A, 'passed', HELD).becomes({}, BY_OWNER)).toBe('');
  });

  it('is not approved by an author who became an actor afterwards', () => {
    const pull = new Pull({ author: 'hub:root' }).pushes(A, 'passed', HELD);
    pull.run('admin', 'update_actor', { name: 'admin', forge_users: ['hub:root'] });
    expect(pull.run('admin', 'approve', { task_id: 'own', decision: 'approved', acknowledge: ['tests_changed'] })).toBe(
      'E_SELF_VERIFY',
    );
  });

  it.for([
    ['the same change', {}, {}, 'verified'],
    ['the same change, retitled', {}, { title: 'Mend' }, 'verified'],
    ['the same change into another branch', {}, { target: 'release' }, 'awaiting_approval'],
    ['another change', { change_id: 'other' }, {}, 'awaiting_approval'],
    [
      'another disclosure',
      { disclosures: [{ code: 'tests_changed', detail: 'Two are gone.' }] },
      {},
      'awaiting_approval',
    ],
    ['the same change, which the approver has rewritten', {}, { contributors: ['hub:owner'] }, 'awaiting_approval'],
  ] as const)('once approved, leaves a push of %s', ([, found, change, status]) => {
    const pull = new Pull().pushes(A, 'passed', { ...HELD, change_id: 'same' });
    pull.becomes({}, BY_OWNER);
    Object.assign(pull.state, change);
    pull.pushes(B, 'passed', { ...HELD, change_id: 'same', ...found } as never);
    expect([pull.current.status, pull.current.claims[0]?.approval?.by]).toEqual([
      status,
      status === 'verified' ? 'owner' : undefined,
    ]);
  });

  it('is put to nobody until the draft is ready', () => {
    const pull = new Pull({ draft: true }).pushes(A, 'passed', HELD);
    const actions = () => actionsOnTask(pull.registry, pull.current, { name: 'owner', roles: ['assigner'] });
    expect(actions()).toEqual([]);
    expect(pull.becomes({ draft: false })).toBe('claim.submitted');
    pull.ends('passed', HELD);
    expect(actions()).toContain('approve');
  });
});

describe('a stranger’s fork', () => {
  const FORK = { from_fork: true, author: 'hub:stranger' };

  it('runs only the commits that someone has approved', () => {
    const pull = new Pull(FORK);
    expect([pull.becomes(), pull.standing.awaits_admission]).toEqual(['', true]);
    expect(pull.becomes({}, { approvals: [{ user: 'hub:teammate', url: 'u' }] })).toBe('');
    expect(pull.becomes({}, BY_OWNER)).toBe('task.created claim.submitted');
    expect(pull.becomes({ commit: B })).toBe('');
  });

  it('runs at once in a pool for outsiders', () => {
    const pull = new Pull({ ...FORK, outsiders_pool: 'public' });
    pull.savePool('public');
    pull.becomes();
    expect(pull.current.pool).toBe('public');
  });

  it('runs in no other pool when the project may not use that one', () => {
    const pull = new Pull({ ...FORK, outsiders_pool: 'public' });
    expect(pull.becomes()).toBe('');
    expect(pull.standing.obstacle).toContain('may not use a pool public');
  });

  it('runs, once admitted, in the project’s only pool where the forge names none', () => {
    const pull = new Pull({ ...FORK, pool: undefined });
    pull.savePool('default', []);
    pull.savePool('own');
    pull.becomes({}, BY_OWNER);
    expect(pull.current.pool).toBe('own');
  });
});

describe('a pull request that names a task', () => {
  function named(terms = {}, state = {}) {
    const pull = new Pull({ names: ['gone', 't'], ...state });
    pull.create({ repository: { name: 'shop', follow: 'main' }, ...terms });
    return pull;
  }

  it('claims it for its assignee, and goes on in a successor under the same contract', () => {
    const pull = named({ kind: 'fix' }).pushes(A, 'passed');
    expect(pull.current).toMatchObject({ id: 't', status: 'verified' });
    pull.becomes({ commit: B });
    expect(pull.current).toMatchObject({ supersedes: 't', kind: 'fix', assigner: 'owner' });
  });

  it.for([
    ['someone else', {}, { author: 'hub:teammate' }, 'assigned to builder'],
    ['nobody known', {}, { author: 'hub:stranger' }, 'only an actor'],
    ['a claim without its evidence', { evidence_required: ['lint'] }, {}, 'needs: lint'],
  ] as const)('makes no claim for %s', ([, terms, state, why]) => {
    const pull = named(terms, state);
    expect([pull.becomes(), pull.standing.obstacle]).toEqual(['', expect.stringContaining(why)]);
  });

  it('shows the assignee’s own claim whoever opened it, and lets a later one stand', () => {
    const pull = named({}, { author: 'hub:bot' });
    pull.claim('t', { commit: A });
    pull.report('failed');
    pull.claim('t', { commit: B });
    expect([pull.becomes(), pull.standing.claim]).toEqual(['', 1]);
  });

  it('has a task with a pinned base follow the repository’s branch, and no other', () => {
    const pinned = { repository: { name: 'shop', base: D } };
    expect(named(pinned).becomes()).toBe('branch.followed claim.submitted');
    const pull = named(pinned, { target: 'lax', into_branch: false }).pushes(A, 'passed');
    pull.becomes();
    expect([pull.task().repository, pull.standing.beside]).toEqual([pinned.repository, 't']);
  });

  it('judges on the branch what the assignee had verified on a pinned base, in their words and at no strike', () => {
    const pull = named({ repository: { name: 'shop', base: D } }, { author: 'hub:bot' });
    pull.claim('t', { commit: A, wrong_tests: [{ test: 'old', reason: 'It was.' }] });
    pull.report('passed');
    expect(pull.becomes()).toBe('task.created task.superseded branch.followed claim.submitted');
    expect(pull.ends('failed').current).toMatchObject({
      strikes: 0,
      claims: [{ claimant: 'builder', wrong_tests: [{ test: 'old' }] }],
    });
    expect(pull.becomes()).toBe('');
  });

  it('claims the commit under a corrected contract', () => {
    const pull = named().pushes(A, 'failed');
    pull.run('owner', 'cancel_task', { task_id: 't' });
    pull.create({ id: 'corrected', supersedes: 't', repository: { name: 'shop', follow: 'main' } });
    expect([pull.becomes(), pull.current.id]).toEqual(['claim.submitted', 'corrected']);
  });

  it('ends the task of its own that it had before', () => {
    const pull = named({}, { names: [] }).pushes(A, 'passed', HELD);
    pull.becomes({ names: ['t'] });
    expect([pull.becomes(), pull.task('own').status]).toEqual(['task.cancelled', 'cancelled']);
  });

  it('runs the repository’s steps too, where the contract replaced them', () => {
    const pull = named({ verification_steps: [{ type: 'command', command: 'true' }] }).pushes(A, 'passed');
    expect(pull.becomes()).toBe('task.created claim.submitted');
    expect(pull.standing).toMatchObject({ beside: 't', task: { id: 'own' } });
  });
});

it('refuses one forge user for two actors', () => {
  expect(new Pull().run('admin', 'update_actor', { name: 'lead', forge_users: ['hub:owner'] })).toBe('E_VALIDATION');
});

it('settles after any history, shows only a verdict on the present commit and target, and strikes no commit twice', () => {
  const step = fc.oneof(
    fc.record({ commit: fc.constantFrom(A, B, C, D) }),
    fc.record({ draft: fc.boolean() }),
    fc.constantFrom({ target: 'main', into_branch: true }, { target: 'release', into_branch: false }),
    fc.record({ names: fc.constantFrom([], ['t']) as fc.Arbitrary<string[]> }),
    fc.record({ says: fc.constantFrom({}, { kind: 'refactor' as const }) }),
    fc.constantFrom('passed', 'failed', 'held', 'approve', 'rerun', 'resume', 'steps', 'close', 'cancel'),
  );
  const property = fc.property(fc.array(step, { maxLength: 30, size: 'max' }), (steps) => {
    const pull = new Pull();
    pull.create({ repository: { name: 'shop', base: D } });
    pull.becomes();
    for (const [index, each] of steps.entries()) {
      const { task, reference } = pull.standing;
      if (typeof each === 'object') pull.becomes(each);
      else if (each === 'approve' || each === 'rerun')
        pull.becomes({}, each === 'rerun' ? { rerun: reference } : BY_OWNER);
      else if (each === 'close') void (task?.assigner === 'service:forge' && pull.closes());
      else if (task && each === 'cancel') pull.run('admin', 'cancel_task', { task_id: task.id });
      else if (each === 'steps') pull.setSteps([{ ...STEP, command: `make ${index}` }]);
      else if (task && each === 'resume')
        pull.run('owner', 'resolve_escalation', { task_id: task.id, action: 'resume', guidance: 'Go on.' });
      else if (task) pull.ends(each === 'failed' ? each : 'passed', each === 'held' ? HELD : {});
      for (let round = 0; round < 3; round++) pull.becomes();
      expect(pull.becomes()).toBe('');
      const { claim } = pull.standing;
      if (!claim || pull.standing.obstacle) continue;
      const { claims, repository } = pull.current;
      expect(claims[claim - 1]?.commit).toBe(pull.state.commit);
      if (claims[claim - 1]?.status === 'verified') expect(repository?.follow).toBe(pull.state.target);
    }
    const struck = pull.log.flatMap(({ type, subject, data }) => {
      if (type !== 'claim.rejected' || !data.strike) return [];
      const { assigner, claims } = pull.task(subject);
      return `${assigner} ${claims[data.claim - 1]?.commit}`;
    });
    expect(struck).toEqual([...new Set(struck)]);
  });
  fc.assert(property, { seed: 19, numRuns: 60 });
});

describe('beside another project', () => {
  /** `other` runs the project `web`, which has a task with this id. */
  function beside(id: string, state: Partial<PullRequestState> = {}) {
    const pull = new Pull(state);
    pull.run('admin', 'create_project', { name: 'web' });
    pull.enrol('admin', 'other', { projects: { web: ['admin'] }, forge_users: ['hub:other'] });
    pull.project = 'web';
    pull.create({ id, assignee: undefined }, 'other');
    pull.project = 'default';
    return pull;
  }

  it.each([
    ['theirs', 'own'],
    ['own', 'own-2'],
  ])('leaves its task %s alone, and makes %s', (theirs, own) => {
    const pull = beside(theirs, { names: [theirs] });
    const before = pull.task(theirs);
    pull.pushes(A, 'failed').pushes(B, 'passed');
    expect(pull.current).toMatchObject({ id: own, project: 'default', status: 'verified' });
    expect(pull.task(theirs)).toBe(before);
  });

  it('counts none of its people, for a hold or for a fork', () => {
    const held = beside('theirs').pushes(A, 'passed', HELD);
    expect(held.standing.approvers).toEqual(['hub:owner']);
    expect(held.becomes({}, { approvals: [{ user: 'hub:other', url: 'https://hub.test/review' }] })).toBe('');
    const fork = beside('theirs', { author: 'hub:other', from_fork: true });
    fork.tell();
    expect(fork.standing.awaits_admission).toBe(true);
  });
});
