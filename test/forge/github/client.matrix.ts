import { generateKeyPairSync } from 'node:crypto';
import { inspect } from 'node:util';
import type { Annotation } from '@countersign/client/annotations';
import { type Check, RateLimited } from '@countersign/forge/forges/forge';
import { GitHub } from '@countersign/forge/forges/github/github';
import { git } from '@countersign/repo/git/git';
import { afterAll, afterEach, beforeAll, describe, expect, it, vi } from 'vitest';
import { faultsOfAnswer, faultsOfRequest } from './description';
import { Refusal } from './routes';
import { StandIn } from './stand-in';

let github: StandIn;
beforeAll(async () => void (github = await StandIn.start()));
afterAll(() => github.close());
afterEach(() => {
  Object.assign(github, { trouble: undefined, aheadMs: 0 });
  vi.restoreAllMocks();
  expect(github.faults.splice(0)).toEqual([]);
});

/** A repository with one pull request, and a client that knows nothing yet. */
async function scene() {
  const hosted = await github.host(`acme/shop-${github.nextId()}`, { 'a.txt': 'a' });
  const pull = await hosted.open({ 'b.txt': 'b' });
  const forge = new GitHub(github.settings);
  const check = (state: Check['state'], more?: Partial<Check>): Check => ({
    ...{ name: 'countersign', commit: pull.commit, state, title: state, details: `It is ${state}.\n` },
    ...{ annotations: [], reference: 'task-1/1', pullRequest: pull.number, ...more },
  });
  return { hosted, pull, forge, repository: forge.repository(hosted.path), check };
}

async function callsOf(work: () => Promise<unknown>): Promise<string[]> {
  const from = github.calls.length;
  await work();
  return github.calls.slice(from).map(({ route, status }) => `${route.split(' ')[0]} ${status}`);
}

const notes = (count: number, message = 'Never called.'): Annotation[] =>
  Array.from({ length: count }, (_, at) => ({ path: 'b.txt', line: at + 1, level: 'warning', code: 'gap', message }));

describe('the stand-in', () => {
  it('notices a request or an answer that GitHub does not describe', () => {
    const route = 'POST /repos/{owner}/{repo}/check-runs';
    expect(faultsOfRequest(route, { colour: 'red' }, { name: 'a', head_sha: 'b', size: 1, conclusion: 'ok' })).toEqual([
      'colour is unknown',
      'size is unknown',
      expect.stringContaining('body/conclusion'),
    ]);
    expect(faultsOfAnswer(route, 201, { id: 1 })).toEqual([expect.stringContaining('required')]);
    expect(faultsOfAnswer(route, 200, {})).toEqual(['it never answers 200']);
  });
});

describe('pull requests', () => {
  it('are read with their fork, their draft and their end', async () => {
    const { hosted, pull, repository } = await scene();
    await hosted.open({ c: '' }, { fork: 'live', author: 'stranger', draft: true, body: 'Mine.' });
    (await hosted.open({ d: '' })).state = 'merged';
    (await hosted.open({ e: '' })).state = 'closed';
    expect(await repository.defaultBranch()).toBe('main');
    expect(await repository.openPullRequests()).toEqual([
      {
        ...{ number: 1, url: `${github.origin}/${hosted.path}/pull/1`, title: 'Change 1', body: '', author: 'maker' },
        ...{ state: 'open', draft: false, commit: pull.commit, branch: 'change-1', fromFork: false, target: 'main' },
      },
      expect.objectContaining({ number: 2, fromFork: true, author: 'stranger', draft: true, body: 'Mine.' }),
    ]);
    const ended = await Promise.all([3, 4, 5].map((number) => repository.pullRequest(number)));
    expect(ended.map((each) => each?.state)).toEqual(['merged', 'closed', undefined]);
  });

  it('count as from a fork when that was deleted', async () => {
    const { pull, repository } = await scene();
    pull.fork = 'deleted';
    expect(await repository.pullRequest(1)).toMatchObject({ fromFork: true });
    // GitHub answers null here, which its description leaves out.
    expect(github.faults.splice(0)).toEqual([expect.stringContaining('answer/head/repo')]);
  });

  it('are listed past a full page that has not changed, and for free when none has', async () => {
    const { hosted, pull, repository } = await scene();
    for (let number = 2; number <= 100; number++) hosted.pulls.push({ ...pull, number });
    expect(await repository.openPullRequests()).toHaveLength(100);
    hosted.pulls.push({ ...pull, number: 101 });
    expect(await callsOf(() => repository.openPullRequests())).toEqual(['GET 304', 'GET 200']);
    expect(await callsOf(() => repository.openPullRequests())).toEqual(['GET 304', 'GET 304']);
    expect(await repository.openPullRequests()).toHaveLength(101);
  });

  it('name the author of a commit past the 250 that GitHub lists', async () => {
    const { hosted, pull, repository } = await scene();
    expect(await repository.commits(1)).toEqual([{ message: 'Change', logins: ['builder'] }]);
    const commit = (login: string, from = '') =>
      `commit refs/pull/1/head\ncommitter ${login} <> 1 +0000\ndata 4\nMore\n${from}`;
    const input = commit('builder', `from ${pull.commit}\n`) + commit('builder').repeat(249) + commit('late');
    await git(['fast-import', '--quiet'], { cwd: `${github.folder}/${hosted.path}.git`, input });
    pull.commit = await hosted.git('rev-parse', 'refs/pull/1/head');
    const commits = await repository.commits(1);
    expect([commits.length, commits.at(-1)]).toEqual([252, { message: 'More', logins: ['late'] }]);
  });

  it('do not name whoever merged the branch into them', async () => {
    const { hosted, pull, repository } = await scene();
    await hosted.enqueue(await hosted.open({ c: '' }));
    await hosted.advance();
    const tree = await hosted.git('merge-tree', '--write-tree', 'main', pull.commit);
    pull.commit = await hosted.git('commit-tree', '-p', pull.commit, '-p', 'main', '-m', 'Update', tree);
    expect((await repository.commits(1)).map(({ logins }) => logins)).toEqual([['builder'], []]);
  });

  it('are approved by those whose last word is an approval', async () => {
    const { hosted, pull, repository } = await scene();
    const words = {
      ann: ['CHANGES_REQUESTED', 'APPROVED', 'COMMENTED'],
      bob: ['APPROVED', 'CHANGES_REQUESTED'],
      cat: ['DISMISSED'],
      dan: ['COMMENTED', 'PENDING'],
    };
    for (const [login, states] of Object.entries(words))
      for (const state of states) await hosted.review(pull, login, state);
    expect(await repository.approvals(1)).toEqual([
      { login: 'ann', commit: pull.commit, time: pull.reviews[1]!.time, url: expect.stringContaining('review') },
    ]);
  });

  it('do not seem gone when the App has lost the repository', async () => {
    const { hosted, repository } = await scene();
    await repository.pullRequest(1);
    hosted.isInstalled = false;
    await expect(repository.pullRequest(1)).rejects.toThrow('404');
    github.access.revokeAll();
    await expect(repository.pullRequest(1)).rejects.toThrow(`is not installed on ${hosted.path}`);
  });
});

describe('a check', () => {
  it('lets a commit merge only while it has passed, whatever it showed before', async () => {
    const { hosted, pull, repository, check } = await scene();
    const states = ['running', 'waiting', 'passed', 'failed'] as const;
    const shown = { running: null, waiting: 'action_required', passed: 'success', failed: 'failure' };
    for (const state of states.flatMap((from) => states.flatMap((to) => [from, to]))) {
      await repository.show(check(state));
      expect(hosted.check(pull.commit)).toMatchObject({ conclusion: shown[state], title: state });
      expect(hosted.mayMerge(pull.commit)).toBe(state === 'passed');
    }
    expect(hosted.runs.slice(0, -1).map(({ status }) => status)).not.toContain('in_progress');
  });

  it('is written once, and keeps its time when only its details change', async () => {
    const { hosted, repository, check } = await scene();
    await repository.show(check('running'));
    github.aheadMs = 60_000;
    const first = await repository.show(check('waiting', { annotations: notes(3) }));
    expect(first.since).toBe(hosted.runs[0]!.completed_at);
    github.aheadMs = 120_000;
    expect(await callsOf(() => repository.show(check('waiting', { annotations: notes(3) })))).toEqual(['GET 200']);
    expect(await repository.show(check('waiting', { annotations: notes(3), details: 'Still' }))).toEqual(first);
    expect(hosted.runs).toMatchObject([{ summary: 'Still', annotations: { length: 3 } }]);
    const held = await repository.show(check('waiting', { annotations: notes(3), title: 'Now held' }));
    expect(held.since > first.since).toBe(true);
    github.aheadMs = 180_000;
    const next = await repository.show(check('waiting', { annotations: notes(3), reference: 'task-1/2' }));
    expect(next.since > held.since).toBe(true);
  });

  it.each([1, 2, 3])('has each annotation once when the answer to write %i is lost', async (lost) => {
    const { hosted, repository, check } = await scene();
    const failed = check('failed', { annotations: notes(120) });
    let writes = 0;
    github.trouble = (route) => (/^P.*check-runs/.test(route) && ++writes === lost ? 'lose the answer' : undefined);
    await expect(repository.show(failed)).rejects.toThrow('GitHub did not answer');
    await new GitHub(github.settings).repository(hosted.path).show(failed);
    expect(hosted.runs.map((run) => run.annotations.map(({ start_line }) => start_line))).toEqual([
      failed.annotations.map(({ line }) => line),
    ]);
  });

  it('shows no annotation that no longer holds, and leaves no run running', async () => {
    const { hosted, repository, check } = await scene();
    await repository.show(check('running', { reference: 'task-1/0' }));
    await repository.show(check('failed', { annotations: notes(2, 'Old.') }));
    await repository.show(check('failed', { annotations: notes(2, 'New.') }));
    expect(hosted.runs.map(({ conclusion }) => conclusion)).toEqual(['cancelled', 'failure', 'failure']);
    expect(hosted.runs.at(-1)!.annotations.map(({ message }) => message)).toEqual(['New.', 'New.']);
  });

  it("is not taken as shown by another App's run", async () => {
    const { hosted, pull, repository, check } = await scene();
    await repository.show(check('passed'));
    hosted.runs[0]!.app = 1;
    await repository.show(check('passed'));
    expect(hosted.mayMerge(pull.commit)).toBe(true);
  });

  it('gets through with text and lines past every limit', async () => {
    const { hosted, pull, repository, check } = await scene();
    const long = '😀\n'.repeat(40_000);
    const annotations: Annotation[] = [
      { path: 'b.txt', line: 0, endLine: -1, level: 'failure', code: long, message: long },
    ];
    await repository.show(check('failed', { title: long, details: long, annotations }));
    expect(hosted.check(pull.commit)).toMatchObject({ conclusion: 'failure', annotations: [{ start_line: 1 }] });
  });

  it.each(['check_run', 'check_suite'] as const)("of a fork is run again by its %s's button", async (event) => {
    const { hosted, pull, forge, repository, check } = await scene();
    pull.fork = 'live';
    await repository.show(check('failed', { reference: 'old' }));
    await repository.show(check('failed', { reference: 'a task/2' }));
    await hosted.rerun(pull.commit, event);
    const { headers, body } = github.webhooks.at(-1)!;
    expect(JSON.parse(String(body))[event].pull_requests).toEqual([]);
    expect(await forge.hear(headers, body)).toEqual([{ path: hosted.path, rerun: 'a task/2' }]);
  });
});

describe('the merge queue', () => {
  it('has groups that hold the entries ahead, for as long as those are in it', async () => {
    const { hosted, pull, repository } = await scene();
    expect(await repository.mergeGroups('main')).toEqual([]);
    const [base, second, third] = [await hosted.tip(), await hosted.open({ c: '' }), await hosted.open({ d: '' })];
    const [a, b, c] = [await hosted.enqueue(third), await hosted.enqueue(pull), await hosted.enqueue(second)];
    expect(await repository.mergeGroups('main')).toEqual([
      { commit: a.commit, base, members: [3] },
      { commit: b.commit, base, members: [3, 1] },
      { commit: c.commit, base, members: [3, 1, 2] },
    ]);
    await hosted.advance();
    expect(await repository.mergeGroups('main')).toEqual([
      { commit: b.commit, base: a.commit, members: [1] },
      { commit: c.commit, base: a.commit, members: [1, 2] },
    ]);
    await hosted.dequeue(b);
    expect(await repository.mergeGroups('main')).toEqual([]);
  });

  it('does not have a branch that is only named like an entry', async () => {
    const { hosted, pull, repository } = await scene();
    const other = await hosted.open({ c: '' });
    await hosted.git(
      'update-ref',
      `refs/heads/gh-readonly-queue/main/pr-${pull.number}-${await hosted.tip()}`,
      other.commit,
    );
    expect(await repository.mergeGroups('main')).toEqual([]);
  });
});

describe('tokens', () => {
  it('are shared by calls, and renewed before they expire and after they are revoked', async () => {
    const { repository } = await scene();
    const twice = () => Promise.all([repository.defaultBranch(), repository.pullRequest(1)]);
    expect(await callsOf(twice)).toEqual(['GET 200', 'POST 201', 'GET 200', 'GET 200']);
    github.access.revokeAll();
    expect(await callsOf(() => repository.defaultBranch())).toEqual(['GET 401', 'GET 200', 'POST 201', 'GET 304']);
    vi.spyOn(Date, 'now').mockReturnValue(Date.now() + 58 * 60_000);
    expect(await callsOf(() => repository.defaultBranch())).toEqual(['GET 200', 'POST 201', 'GET 304']);
  });

  it.each([-3_600_000, 3_600_000])("are got when GitHub's clock is off by %i ms", async (aheadMs) => {
    const { repository } = await scene();
    github.aheadMs = aheadMs;
    await repository.defaultBranch();
    expect(await callsOf(() => repository.defaultBranch())).toEqual(['GET 304']);
  });

  it("for fetching read one repository's contents, and only at its own address", async () => {
    const { hosted, repository } = await scene();
    const login = await repository.fetchLogin(hosted.url.replace(/\.git$/, '/'));
    expect(github.access.tokens.get(login!.password)).toMatchObject({ repositories: [hosted.path.split('/')[1]] });
    expect(github.access.tokens.get(login!.password)!.permissions).toEqual({ contents: 'read', metadata: 'read' });
    for (const url of [hosted.url.replace('127.0.0.1', 'git.example'), hosted.url.replace('.git', '-2.git')])
      expect(await repository.fetchLogin(url)).toBeUndefined();
  });
});

describe('a failure', () => {
  it('names a wrong key and a missing permission, and holds no token', async () => {
    const { hosted, repository, check } = await scene();
    const private_key = generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey.export({
      type: 'pkcs8',
      format: 'pem',
    });
    const other = new GitHub({ ...github.settings, private_key: String(private_key) });
    await expect(other.repository(hosted.path).defaultBranch()).rejects.toThrow('Check that the private key');

    await repository.defaultBranch();
    [...github.access.tokens.values()].at(-1)!.permissions.checks = 'read';
    const error = await repository.show(check('passed')).catch((error: unknown) => error);
    expect(String(error)).toContain('Give the App the permission checks=write.');
    expect(inspect(error, { depth: null })).not.toMatch(/ghs_|bearer/i);
  });

  it('is a rate limit when GitHub says so, also of a token, and is not retried', async () => {
    const { repository } = await scene();
    const limit = new Refusal(403, 'You have exceeded a secondary rate limit.', { 'retry-after': '30' });
    for (const call of ['for the token', 'with the token']) {
      github.trouble = () => limit;
      const refused = () => expect(repository.openPullRequests(), call).rejects.toBeInstanceOf(RateLimited);
      expect(await callsOf(refused)).toEqual(['GET 403']);
      github.trouble = undefined;
      await repository.openPullRequests();
    }
  });

  it("of the repository's calls holds up no login, and is told to whoever asks to run a suite again", async () => {
    const { hosted, pull, forge, repository, check } = await scene();
    await Promise.all([repository.defaultBranch(), repository.show(check('failed'))]);
    await hosted.rerun(pull.commit, 'check_suite');
    github.trouble = (route) => (/installation/.test(route) ? undefined : new Refusal(429, 'Slow down'));
    expect(await repository.fetchLogin(hosted.url)).toHaveProperty('password');
    const { headers, body } = github.webhooks.at(-1)!;
    await expect(forge.hear(headers, body)).rejects.toMatchObject({ code: 'E_UNAVAILABLE' });
  });

  it('ends a call that gets no answer', async () => {
    const { repository } = await scene();
    const limit = new AbortController();
    vi.spyOn(AbortSignal, 'timeout').mockReturnValue(limit.signal);
    github.trouble = () => 'hang';
    const call = repository.defaultBranch();
    await github.until(() => github.calls.at(-1)?.status === 0);
    limit.abort(new DOMException('It took too long', 'TimeoutError'));
    await expect(call).rejects.toThrow(/did not answer .* too long/);
  });
});
