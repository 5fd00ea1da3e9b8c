import { expect, it } from 'vitest';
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
