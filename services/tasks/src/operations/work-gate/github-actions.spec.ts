import { afterAll, expect, it } from 'vitest';
import { lookUpRun } from './github-actions';
import { GITHUB_TOKEN, startGitHub } from './testing/github';

const head_sha = 'a'.repeat(40);
const server = await startGitHub({
  1: { head_sha },
  2: { head_sha, status: 'in_progress', conclusion: null },
  3: 403,
  4: { head_sha: null },
});
afterAll(server.stop);

const github = { apiUrl: server.url, token: GITHUB_TOKEN, host: 'github.com' };
const shop = 'https://github.com/acme/shop.git';

it.each([shop, 'https://GitHub.com/acme/shop/', 'git@github.com:acme/shop.git', 'ssh://git@github.com/acme/shop'])(
  'finds a run of %s',
  async (url) => {
    expect(await lookUpRun(github, url, '1')).toMatchObject({
      lookup: 'found',
      commit: head_sha,
      conclusion: 'success',
    });
  },
);

it.each([
  ['2', { lookup: 'found', conclusion: null }],
  ['3', { lookup: 'unavailable', reason: 'GitHub answered with status 403.' }],
  ['4', { lookup: 'unavailable' }],
  ['999', { lookup: 'not_found' }],
  ['../runs/1', { lookup: 'not_found' }],
])('answers for run %s: %j', async (id, expected) => expect(await lookUpRun(github, shop, id)).toMatchObject(expected));

it.each(['/srv/git/acme/shop', 'https://example.test/acme/shop', 'https://github.com.example.test/acme/shop'])(
  'takes no run of GitHub’s for one of %s',
  async (url) => expect((await lookUpRun(github, url, '1')).lookup).toBe('unavailable'),
);

it('does not deny that a run exists when the repository is closed to the server', async () => {
  expect((await lookUpRun({ ...github, token: undefined }, shop, '1')).lookup).toBe('unavailable');
});
