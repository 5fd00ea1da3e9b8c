import { Role } from '@countersign/contracts/actor';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { actorOf } from '../pull-requests/people';
import { managersOf, workedOn } from '../standing';
import { credential } from '../testing/board';
import { Teams } from '../testing/teams';
import { actorsIn, isWithin, rolesIn } from './membership';

const issue = (board: Teams, by: string, name: string, id = `${name}-again`) =>
  board.run(by, 'issue_token', { name, credential: credential(id) });

describe('a project’s admin', () => {
  it('creates an actor in the project, and manages it and its tokens', () => {
    const board = new Teams();
    expect(board.enrol('pia', 'bot', { projects: { pay: ['worker'] } })).toBe('actor.saved token.issued');
    expect(board.run('pia', 'update_actor', { name: 'bot', team: 'cards', manager: 'pia' })).toBe('actor.saved');
    expect(issue(board, 'pia', 'bot')).toBe('token.issued');
    expect(board.run('pia', 'revoke_token', { token_id: 'bot' })).toBe('token.revoked');
    expect(board.answer).toMatchObject({ projects: { pay: ['worker'] }, team: 'cards', token_ids: ['bot-again'] });
  });

  it.each([
    [{ roles: ['worker'] }, 'E_FORBIDDEN'],
    [{ roles: ['admin'], projects: { pay: ['worker'] } }, 'E_FORBIDDEN'],
    [{ projects: { pay: ['worker'], web: ['viewer'] } }, 'E_VALIDATION'],
    [{ projects: { default: ['viewer'] } }, 'E_VALIDATION'],
    [{ projects: {} }, 'E_VALIDATION'],
  ])('cannot create an actor with %j', (roles, code) => {
    expect(new Teams().enrol('pia', 'bot', roles as never)).toBe(code);
  });

  it('cannot take the name of an issuer’s account', () => {
    const board = new Teams();
    const enrol = (by: string, name: string) => board.enrol(by, name, { projects: { pay: ['worker'] } });
    expect([enrol('pia', 'corp/dana@example.com'), enrol('pia', 'Corp/dana')]).toEqual(['E_FORBIDDEN', 'E_FORBIDDEN']);
    expect([enrol('pia', 'claude@pia.pay'), enrol('admin', 'ci/bot')]).toEqual(
      Array(2).fill('actor.saved token.issued'),
    );
  });

  it('sets the roles of a shared member in the project only, and sees no more of them', () => {
    const board = new Teams();
    expect(board.run('pia', 'update_actor', { name: 'both', projects: { pay: ['verifier'] } })).toBe('actor.saved');
    expect(JSON.stringify(board.answer)).not.toMatch(/web|sam/);
    expect(JSON.stringify(actorsIn(board.installation, ['pay']))).not.toMatch(/web|sam/);
    expect(board.actor('both')).toMatchObject({ projects: { pay: ['verifier'], web: ['viewer'] }, manager: 'sam' });

    board.run('pia', 'update_actor', { name: 'both', projects: {} });
    expect(board.answer).toEqual({ name: 'both', roles: [], token_ids: [] });
    expect(board.actor('both').projects).toEqual({ web: ['viewer'] });
  });

  it.each(['both', 'admin'])('has no hold on the tokens, team, manager or forge users of %s', (name) => {
    const board = new Teams();
    expect(issue(board, 'pia', name)).toBe('E_FORBIDDEN');
    expect(board.run('pia', 'revoke_token', { token_id: name })).toBe('E_FORBIDDEN');
    for (const change of [{ team: 'x' }, { manager: 'pia' }, { manager: null }, { forge_users: ['hub:pia'] }])
      expect(board.run('pia', 'update_actor', { name, ...change })).toBe('E_FORBIDDEN');
  });

  it('hears the same of an actor or a project elsewhere as of none', () => {
    const board = new Teams();
    const said = (name: string, project: string) =>
      [
        () => issue(board, 'pia', name),
        () => board.run('pia', 'revoke_token', { token_id: name }),
        () => board.run('pia', 'update_actor', { name, projects: { pay: ['worker'] } }),
        () => board.run('pia', 'update_actor', { name: 'pia', projects: { pay: ['admin'], [project]: ['viewer'] } }),
      ].map((attempt) => `${attempt()} ${board.refusal.replace(name, 'NAME').replace(project, 'PROJECT')}`);
    expect(said('sam', 'web')).toEqual(said('nobody', 'nowhere'));
    board.run('pia', 'update_actor', { name: 'pia', forge_users: ['hub:sam'] });
    expect(board.refusal).toBe('/forge_users/0: hub:sam is another actor already');
  });

  it('cannot draw in an actor whom they only see, and may send back what they read', () => {
    const board = new Teams();
    board.run('admin', 'update_actor', { name: 'pia', projects: { pay: ['admin'], web: ['viewer'] } });
    const update = (name: string, projects: object) => board.run('pia', 'update_actor', { name, projects } as never);
    expect(update('sam', { pay: ['viewer'] })).toBe('E_FORBIDDEN');
    expect(update('both', { pay: ['worker'], web: ['worker'] })).toBe('E_FORBIDDEN');
    expect(update('both', { pay: ['assigner'], web: ['viewer'] })).toBe('actor.saved');
  });

  it('gains nothing through a token that they kept, when its actor is given more', () => {
    const board = new Teams();
    board.enrol('pia', 'erin', { projects: { pay: ['admin'] } });
    issue(board, 'erin', 'erin', 'copy');
    const widen = () => board.run('admin', 'update_actor', { name: 'erin', projects: { web: ['viewer'] } });
    expect(board.run('admin', 'update_actor', { name: 'erin', roles: ['admin'] })).toBe('E_INVALID_STATE');
    expect([widen(), board.refusal]).toEqual(['E_INVALID_STATE', expect.stringContaining('Revoke erin, copy,')]);
    for (const token_id of ['erin', 'copy']) board.run('admin', 'revoke_token', { token_id });
    expect(widen()).toBe('actor.saved');
  });

  it('changes no role outside the project, and gets no token that opens another, whatever they ask', () => {
    const roles = fc.subarray(Role.options);
    const name = fc.constantFrom('pia', 'sam', 'both', 'admin', 'builder', 'new');
    const projects = fc.dictionary(
      fc.constantFrom('pay', 'web', 'default'),
      fc.subarray(Role.options, { minLength: 1 }),
    );
    const given = fc.record({ name, roles, projects }, { requiredKeys: ['name'] });
    const asked = fc.tuple(fc.constantFrom('create_actor', 'update_actor', 'issue_token' as const), given);
    const outside = (board: Teams) =>
      [...board.installation.actors.values()].flatMap((actor) =>
        ['web', 'default'].flatMap((project) => rolesIn(actor, project).map((role) => [actor.name, project, role])),
      );
    fc.assert(
      fc.property(fc.array(asked, { maxLength: 8 }), (commands) => {
        const board = new Teams();
        const [before, known] = [outside(board), new Set(board.installation.tokens.keys())];
        commands.forEach(([operation, input], at) => {
          if (board.actor('pia').projects?.pay?.includes('admin'))
            board.run('pia', operation, {
              ...input,
              ...(operation !== 'update_actor' && { credential: credential(`t${at}`) }),
            } as never);
        });
        expect(outside(board)).toEqual(before);
        for (const [id, { actor }] of board.installation.tokens)
          expect(known.has(id) || isWithin(board.actor(actor), ['pay'])).toBe(true);
      }),
      { seed: 1, numRuns: 100 },
    );
  });
});

describe('the manager and forge users that a project’s admin set', () => {
  const name = 'corp/dana';
  const set = { manager: 'pia', forge_users: ['hub:second'] };
  const [WORKER, BOTH] = [{ pay: ['worker'] }, { pay: ['worker'], web: ['assigner'] }] as Record<string, Role[]>[];
  const counted = (board: Teams, project: string) => {
    const { registry } = board.in(project);
    return [...managersOf(registry, name), actorOf(registry, 'hub:second')?.name].filter(Boolean);
  };
  const vouch = (board: Teams, projects: typeof BOTH, issued_at: string) =>
    board.run('admin', 'identify_actor', {
      issuer: 'corp',
      account: 'a',
      name,
      grants: { roles: [], projects },
      issued_at,
    });

  function widenedByIssuer(): Teams {
    const board = new Teams();
    vouch(board, WORKER, '2027-01-01');
    board.run('pia', 'update_actor', { name, ...set });
    vouch(board, BOTH, '2027-01-02');
    return board;
  }

  it('give no right in a project that the actor gains from its issuer', () => {
    const board = widenedByIssuer();
    expect([counted(board, 'pay'), counted(board, 'web')]).toEqual([['pia', name], []]);
    expect(workedOn(board.in('web').registry, { makers: ['hub:second'] }, name)).toBe(true);
    expect(JSON.stringify(actorsIn(board.installation, ['web']))).not.toMatch(/pay|pia/);
  });

  it.each([{ projects: BOTH }, { roles: ['admin'] as Role[] }])('give none where an admin adds %j', (more) => {
    const board = new Teams();
    board.enrol('pia', 'bot', { projects: WORKER, ...set });
    board.run('admin', 'revoke_token', { token_id: 'bot' });
    expect(board.run('admin', 'update_actor', { name: 'bot', ...more })).toBe('actor.saved');
    expect(board.in('pay').registry.actors.get('bot')).toMatchObject(set);
    expect(board.in('web').registry.actors.get('bot')).toMatchObject({ manager: undefined, forge_users: undefined });
  });

  it('count there once an admin of both has set them, each by itself', () => {
    const board = widenedByIssuer();
    board.run('admin', 'update_actor', { name, team: 'cards', manager: 'pia' });
    expect(counted(board, 'web')).toEqual(['pia']);
    board.run('admin', 'update_actor', { name, forge_users: set.forge_users });
    expect([counted(board, 'web'), board.actor(name).set_for]).toEqual([['pia', name], undefined]);
  });
});

it('lets a member who is no admin revoke their own token and no other', () => {
  const board = new Teams();
  expect(board.run('both', 'revoke_token', { token_id: 'pia' })).toBe('E_FORBIDDEN');
  expect(board.run('both', 'revoke_token', { token_id: 'both' })).toBe('token.revoked');
});
