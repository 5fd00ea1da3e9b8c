import { isInsideFence } from '@countersign/repo/fence';
import { expect, it } from 'vitest';
import { COMMIT, given, IN_SHOP } from '../testing/board';
import { Teams } from '../testing/teams';

const register = (board: Teams, url: string, by = 'pia', name = 'api') =>
  board.run(by, 'register_repository', { name, url });

it.each([
  'https://git.test/pay',
  'https://git.test/pay/api.git',
  'https://git.test/pay/cards/api/',
  'git@git.test:pay/api.git',
  '/dev/null/pay/1234/api',
])('lets a project’s admin register %s', (url) => {
  expect(register(new Teams().in('pay'), url)).toBe('repository.saved');
});

it.each([
  '/shop',
  'file:///shop',
  'file://laptop/shop',
  'https://git.test/web/site.git',
  'https://git.test/payroll/api.git',
  'https://git.test/pay/../web/site.git',
  'https://git.test/pay/%2e%2e/web/site.git',
  'https://git.test/pay/api\\..\\..\\web',
  'https://git.test/pay/api?/../../web',
  'https://git.test/pay@other.test/api',
  'ssh://git@git.test/pay/api.git',
  '/dev/null/web/1234/site',
  '/dev/null/pay/../../../shop',
])('refuses them %s, also in place of a URL that they had', (url) => {
  const board = new Teams().in('pay');
  expect(register(board, url)).toBe('E_FORBIDDEN');
  register(board, 'https://git.test/pay/api');
  expect(board.run('pia', 'update_repository', { name: 'api', url })).toBe('E_FORBIDDEN');
});

it('refuses another project’s repository under their own source, however it is spelt', () => {
  const board = new Teams();
  register(board.in('web'), 'https://git.test/pay/widget.git', 'admin', 'widget');
  expect(register(board.in('pay'), 'git@git.test:pay/Widget')).toBe('E_FORBIDDEN');
});

it('lets them change a repository that a plain admin registered, and use a source that came later', () => {
  const board = new Teams().in('web');
  register(board, '/srv/site', 'admin', 'site');
  expect(board.run('sam', 'update_repository', { name: 'site', url: '/srv/site', setup: 'make' })).toBe(
    'repository.saved',
  );
  expect(register(board, '/srv/web/blog', 'sam')).toBe('E_FORBIDDEN');
  board.run('admin', 'update_project', { name: 'web', sources: ['/srv/web'] });
  board.run('sam', 'set_policy', { require_steps: true });
  expect(register(board, '/srv/web/blog', 'sam')).toBe('repository.saved');
});

it.each([
  ['https://git.test/pay/api', true],
  ['https://git.test/public/lib.git', true],
  ['https://git.test/webby/site', true],
  ['/srv/pay/api', true],
  ['https://git.test/web/site', false],
  ['ssh://git@GIT.test.:22//Web/./site.git/', false],
  ['git@git.test:web/unregistered', false],
  ['https://git.test/pay/lent.git/info/lfs', false],
  ['https://git.test/pay/../web/site', false],
  ['https://git.test/%77eb/site', false],
  ['/shop/.git/modules/a', false],
  ['file:///srv/pay/../other', false],
  ['/srv/other', false],
])('lets a submodule of `pay` come from %s: %s', (url, may) => {
  const board = new Teams();
  board.run('admin', 'update_project', { name: 'pay', sources: ['https://git.test/pay', '/srv/pay'] });
  board.run('admin', 'update_project', { name: 'web', sources: ['https://git.test/web/', 'https://git.test/'] });
  register(board.in('web'), 'https://git.test/pay/lent', 'admin');
  expect(isInsideFence(board.in('pay').registry.fence!, url)).toBe(may);
});

it('dispatches a fence only among several projects, and no address of another', () => {
  const board = given(IN_SHOP);
  board.claim('t', { commit: COMMIT });
  expect(JSON.stringify(board.dispatch())).not.toContain('fence');
  board.run('admin', 'create_project', { name: 'pay', sources: ['https://git.test/pay'] });
  expect(board.dispatch().repository?.fence).toEqual({
    own: ['/shop'],
    others: [expect.stringMatching(/^[\w-]{12}$/)],
  });
});
