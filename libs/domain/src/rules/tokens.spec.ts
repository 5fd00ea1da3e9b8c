import type { ActorIdentity, Grants, Role } from '@countersign/contracts/actor';
import { type OperationName, operations } from '@countersign/contracts/operations';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { actorBehind, covers, requireUnexpired } from '../access/credentials';
import { doorOf } from '../access/doors';
import { holdTo } from '../access/held-tokens';
import { emptyInstallation, evolveInstallation } from '../installation';
import { nextRecipients } from '../recipients';
import { oversees } from '../standing';
import { Board, given } from '../testing/board';

const credential = (id: string) => ({ token_id: id, token_digest: id, public_key: id });
const issue = (board: Board, name: string, id: string, terms = {}) =>
  board.run('admin', 'issue_token', { name, credential: credential(id), ...terms });
const rotate = (board: Board, token_id: string, id: string, overlap?: number) =>
  board.run('builder', 'rotate_token', { token_id, credential: credential(id), overlap });

/** The board's clock moves a second with each event. */
function standing({ installation, position }: Board, identity: ActorIdentity | string, inSeconds = 0): string {
  const presented: ActorIdentity =
    typeof identity === 'string' ? { kind: 'token', name: 'builder', token_id: identity } : identity;
  try {
    requireUnexpired(installation, presented, Date.UTC(2027, 0, 1) + (position + inSeconds) * 1000);
    return actorBehind(installation, presented).roles.join();
  } catch (error) {
    return (error as Error).message;
  }
}
const LIVE = 'worker,verifier,assigner';

describe('a token', () => {
  it('works until its time, and is dropped with the next but still told why', () => {
    const board = new Board();
    issue(board, 'builder', 'short', { expires_in: 2 });
    expect(standing(board, 'short')).toBe(LIVE);
    expect(standing(board, 'short', 1)).toMatch(/^The token expired at 2027/);

    for (const id of ['b', 'c']) issue(board, 'builder', id);
    expect(board.installation.actors.get('builder')!.token_ids).toEqual(['builder', 'b', 'c']);
    expect(standing(board, 'short')).toMatch(/^The token expired at 2027/);
    expect(standing(board, 'never-issued')).toMatch(/^The token is unknown/);
    expect(evolveInstallation(emptyInstallation(), board.log)).toEqual(board.installation);
  });

  it('gets its own actor no token that outlasts it', () => {
    const board = new Board();
    const end = () => (board.answer as { expires_at?: string }).expires_at;
    const again = (id: string, expires_in?: number) => {
      board.run('deputy', 'issue_token', { name: 'deputy', credential: credential(id), expires_in });
      return end();
    };
    board.enrol('admin', 'deputy', { roles: ['admin'], expires_in: 3600 });
    const own = end();
    expect([again('a'), again('b', 7200)]).toEqual([own, own]);
    expect(again('c', 60)).toMatch(/^2027-01-01T00:01/);

    board.run('deputy', 'rotate_token', { token_id: 'deputy', credential: credential('next') });
    expect(again('d')).toBe(board.installation.tokens.get('deputy')!.replaced!.until);
    issue(board, 'deputy', 'lasting');
    expect(end()).toBeUndefined();
  });

  it('is held only to a task in one of its actor’s projects, and then for a week', () => {
    const board = new Board();
    expect(issue(board, 'builder', 'a', { task: { id: 't' } })).toBe('E_NOT_FOUND');
    expect(issue(board, 'builder', 'a', { task: { id: 't', project: 'other' } })).toBe('E_NOT_FOUND');
    issue(board, 'builder', 'a', { task: { id: 't', project: 'default' } });
    expect(board.answer).toMatchObject({ task_id: 't', expires_at: expect.stringMatching(/^2027-01-08/) });
  });

  it('passes its task and expiry on when it is rotated, and overlaps for a minute', () => {
    const board = new Board();
    issue(board, 'builder', 'a', { task: { id: 't', project: 'default' }, expires_in: 3600 });
    const { expires_at } = board.answer as { expires_at: string };
    rotate(board, 'a', 'b');
    expect(board.answer).toMatchObject({ token_id: 'b', task_id: 't', expires_at });
    expect([standing(board, 'a', 58), standing(board, 'a', 59)]).toEqual([
      LIVE,
      'The token was replaced by the token b.',
    ]);
  });

  it('that a project’s admin issued stays bound to that project when it is rotated', () => {
    const board = new Board();
    board.run('admin', 'create_project', { name: 'lab' });
    board.run('admin', 'create_actor', { name: 'head', projects: { lab: ['admin'] }, credential: credential('head') });
    board.run('head', 'create_actor', { name: 'bot', projects: { lab: ['worker'] }, credential: credential('bot') });
    board.run('bot', 'rotate_token', { token_id: 'bot', credential: credential('next'), overlap: 0 });
    expect(board.run('admin', 'update_actor', { name: 'bot', roles: ['worker'] })).toBe('E_INVALID_STATE');
    expect(['bot', 'builder', 'admin'].map((name) => board.run('head', 'disable_actor', { name }))).toEqual([
      'actor.disabled',
      'E_NOT_FOUND',
      'E_FORBIDDEN',
    ]);
  });

  it('never has two successors, nor a longer overlap for being rotated again', () => {
    const board = new Board();
    rotate(board, 'builder', 'lost');
    expect(rotate(board, 'builder', 'again', 3600)).toBe('token.revoked token.issued');
    expect(standing(board, 'lost')).toBe('The token was revoked.');
    expect(standing(board, 'builder', 60)).toMatch(/replaced/);
    rotate(board, 'again', 'third');
    expect(rotate(board, 'builder', 'fork')).toBe('E_INVALID_STATE');
  });
});

it('lets a held token at no operation but those about its own task or itself', () => {
  const answers = (name: OperationName, input: object): boolean => {
    try {
      return Boolean(holdTo('t', doorOf(name), input));
    } catch {
      return false;
    }
  };
  const open = (input: object) => (Object.keys(operations) as OperationName[]).filter((name) => answers(name, input));
  const itself = ['revoke_token', 'rotate_token', 'whoami'];
  expect(open({ task_id: 'other' }).sort()).toEqual(itself);
  expect(open({}).sort()).toEqual(['get_policy', 'list_events', 'list_repositories', 'list_tasks', ...itself]);
  expect(open({ task_id: 't' })).toEqual(expect.arrayContaining(['get_task', 'claim_done', 'block_task', 'grill_me']));
  for (const name of [
    'get_lineage',
    'accept_proposal',
    'take_task',
    'issue_token',
    'exchange_token',
    'create_task',
    'create_sign_in_link',
  ])
    expect(open({ task_id: 't' })).not.toContain(name);
  expect(answers('list_tasks', { related_to: 'other' })).toBe(false);
  expect(answers('approve', { task_id: 't', stand: {} })).toBe(false);
  expect(holdTo('t', doorOf('list_events'), {})).toEqual({ task_id: 't' });
});

describe('a disabled actor', () => {
  it('is refused until it is enabled, also after an update', () => {
    const board = new Board();
    board.run('admin', 'disable_actor', { name: 'builder' });
    board.run('admin', 'update_actor', { name: 'builder', team: 'other' });
    expect(standing(board, 'builder')).toMatch(/^builder is disabled/);
    expect([issue(board, 'builder', 'a'), board.create()]).toEqual(['E_INVALID_STATE', 'E_VALIDATION']);
    board.run('admin', 'enable_actor', { name: 'builder' });
    expect(standing(board, 'builder')).toBe(LIVE);
  });

  it('oversees nothing, and notices pass over it', () => {
    const board = given().strike(3);
    const notice = { ...board.notice(board.task().open_notices![0]!)!, levels: [] };
    board.run('admin', 'disable_actor', { name: 'lead' });
    expect(oversees(board.registry, board.task(), board.registry.actors.get('lead')!)).toBe(false);
    expect(nextRecipients(board.registry, notice, board.task())).toEqual(['director']);
  });
});

const identify = (board: Board, grants: Grants, second = 0, more = {}) =>
  board.run('admin', 'identify_actor', {
    issuer: 'corp',
    account: 'a'.repeat(64),
    name: 'corp/dana',
    grants,
    issued_at: new Date(second * 1000).toISOString(),
    ...more,
  });

describe('the last admin', () => {
  it('cannot be disabled, demoted or left with tokens that expire or are held', () => {
    const board = new Board();
    issue(board, 'admin', 'short', { expires_in: 3600 });
    issue(board, 'admin', 'held', { task: { id: 't', project: 'default' } });
    identify(board, { roles: ['admin'] });
    expect([
      board.run('admin', 'revoke_token', { token_id: 'admin' }),
      board.run('admin', 'disable_actor', { name: 'admin' }),
      board.run('admin', 'update_actor', { name: 'admin', roles: ['viewer'] }),
    ]).toEqual(Array(3).fill('E_INVALID_STATE'));
  });

  it('can be one who came through an issuer, and the settings bring the first back', () => {
    const board = new Board();
    identify(board, { roles: ['admin'] });
    expect(board.run('corp/dana', 'disable_actor', { name: 'admin' })).toBe('actor.disabled');
    expect(board.run('corp/dana', 'disable_actor', { name: 'corp/dana' })).toBe('E_INVALID_STATE');
    expect(board.run('builder', 'revoke_token', { token_id: 'builder' })).toBe('token.revoked');
    board.run('admin', 'seat_admin', { name: 'admin', credential: credential('new') });
    expect(board.installation.actors.get('admin')).toEqual({ name: 'admin', roles: ['admin'], token_ids: ['new'] });
  });

  it('is one again through the settings after a demotion, from which its older tokens gain nothing', () => {
    const board = new Board();
    const seat = (id: string) => board.run('admin', 'seat_admin', { name: 'admin', credential: credential(id) });
    expect(seat('second')).toBe('token.issued');
    identify(board, { roles: ['admin'] });
    board.run('corp/dana', 'update_actor', { name: 'admin', roles: ['viewer'], team: 'ops' });
    seat('new');
    expect(board.installation.actors.get('admin')).toEqual({
      name: 'admin',
      roles: ['admin'],
      team: 'ops',
      token_ids: ['new'],
    });
  });
});

describe('an account at an issuer', () => {
  const jwt = (grants: Grants): ActorIdentity => ({
    kind: 'issuer',
    name: 'corp/dana',
    grants,
    expires_at: '2030-01-01T00:00:00.000Z',
    token_seconds: 60,
  });

  it('becomes an actor once, and only with a role in a project that exists', () => {
    const board = new Board();
    expect(identify(board, { roles: [], projects: { missing: ['admin'] } })).toBe('E_FORBIDDEN');
    expect(identify(board, { roles: ['viewer'] })).toBe('actor.saved actor.identified');
    expect(identify(board, { roles: ['viewer'] }, 1, { name: 'corp/renamed' })).toBe('actor.identified');
    expect(board.answer).toMatchObject({ name: 'corp/dana' });
  });

  it('takes over neither a local actor nor another account’s', () => {
    const board = new Board();
    board.run('admin', 'create_actor', { name: 'corp/dana', roles: ['admin'], credential: credential('dana') });
    const names = [{}, { account: 'b'.repeat(64) }, { account: 'c'.repeat(64), name: 'x'.repeat(200) }].map((more) => {
      identify(board, { roles: ['viewer'] }, 0, more);
      return (board.answer as { name: string }).name;
    });
    expect(names).toEqual(['corp/dana-aaaaaaaaaaaa', 'corp/dana-bbbbbbbbbbbb', `${'x'.repeat(87)}-cccccccccccc`]);
    expect(board.installation.actors.get('corp/dana')).toMatchObject({ roles: ['admin'], token_ids: ['dana'] });
  });

  it('keeps what an admin set, who can neither change its roles nor issue it a token', () => {
    const board = new Board();
    identify(board, { roles: ['viewer'] });
    board.run('admin', 'update_actor', { name: 'corp/dana', manager: 'lead' });
    expect(board.run('admin', 'update_actor', { name: 'corp/dana', roles: ['admin'] })).toBe('E_VALIDATION');
    expect(issue(board, 'corp/dana', 'a')).toBe('E_VALIDATION');
    board.run('admin', 'disable_actor', { name: 'corp/dana' });
    identify(board, { roles: ['worker'] }, 1);
    expect(board.answer).toMatchObject({ roles: ['worker'], manager: 'lead', disabled: true });
  });

  it('can be disabled when it has no role left', () => {
    const board = new Board();
    identify(board, { roles: ['viewer'] });
    identify(board, { roles: [] }, 1);
    expect(board.run('admin', 'disable_actor', { name: 'corp/dana' })).toBe('actor.disabled');
  });

  it('loses a role for its older tokens too, which gain none', () => {
    const board = new Board();
    const [wide, narrow]: [Grants, Grants] = [{ roles: ['assigner', 'viewer'] }, { roles: ['viewer'] }];
    identify(board, wide, 1);
    identify(board, narrow, 2);
    expect(identify(board, wide, 1)).toBe('');
    expect(standing(board, jwt(wide))).toBe('viewer');
    identify(board, wide, 3);
    expect(standing(board, jwt(narrow))).toMatch(/has since been given roles that this token lacks/);
  });

  it('gains nothing from a token that is older than one that changed no role', () => {
    const board = new Board();
    identify(board, { roles: ['viewer'] }, 1);
    expect([3, 3, 1].map((second) => identify(board, { roles: ['viewer'] }, second))).toEqual([
      'actor.identified',
      '',
      '',
    ]);
    expect(identify(board, { roles: ['admin'] }, 2)).toBe('');
    expect(standing(board, jwt({ roles: ['admin'] }))).toBe('viewer');
  });

  it('never acts with more than its own token grants, in whatever order tokens come', () => {
    const roles = fc.subarray<Role>(['admin', 'assigner', 'worker'], { minLength: 1 });
    const tokens = fc.array(fc.record({ roles, second: fc.nat(3) }), { minLength: 1, maxLength: 5 });
    const holds = (all: { roles: Role[]; second: number }[]): boolean => {
      const board = new Board();
      for (const { roles, second } of all) identify(board, { roles }, second);
      const actor = board.installation.actors.get('corp/dana')!;
      const isWithin = (granted: Role[]) =>
        granted.includes('admin') || actor.roles.every((role) => granted.includes(role));
      return all.every(({ roles }) => (standing(board, jwt({ roles })) === actor.roles.join()) === isWithin(roles));
    };
    fc.assert(fc.property(tokens, holds), { seed: 1, numRuns: 50 });
  });

  it.each([
    [{ roles: [], projects: { a: ['admin'] } }, { roles: [], projects: { a: ['worker'] } }, true],
    [{ roles: [], projects: { a: ['admin'] } }, { roles: [], projects: { b: ['worker'] } }, false],
    [{ roles: [], projects: { default: ['admin'] } }, { roles: ['admin'] }, false],
    [{ roles: ['worker'] }, { roles: [], projects: { a: ['worker'] } }, false],
  ] as [Grants, Grants, boolean][])('with %j covers %j: %s', (wide, narrow, is) =>
    expect(covers(wide, narrow)).toBe(is),
  );
});
