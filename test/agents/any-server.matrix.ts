import { execFile } from 'node:child_process';
import { hash, randomBytes } from 'node:crypto';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { limits } from '@countersign/contracts/limits';
import { subjects } from '@countersign/contracts/subjects';
import { findBubblewrap } from '@countersign/local/programs';
import { connectNats } from '@countersign/messaging/connect';
import type { Outcomes } from '@countersign/messaging/envelope';
import { writeBundleHeader } from '@countersign/repo/git/bundle-header';
import { git, gitBytes } from '@countersign/repo/git/git';
import { makeRepository } from '@countersign/verifier/testing/repository';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { PROGRAM } from '../support/cli';
import { useStack } from '../support/stack';
import { codeOf, createTask } from '../support/tasks';
import { makeShop, testOf, total } from './shop';

const stack = useStack({ services: ['verifier', 'reconciler'] });
const KiB = 1024;

const newFolder = (name: string) => join(mkdtempSync(join(stack.folder, 'machine ')), name);

function newShop(name: string, files: Record<string, string> = {}) {
  const folder = newFolder(name);
  mkdirSync(folder);
  return makeRepository(folder, { 'total.js': total('a - b'), 'total.test.js': testOf(5), ...files });
}

/** Someone who has `folder` at a path where the services find nothing, as on another machine or outside Docker. */
async function laptop(folder: string, person: string, isHidden = true) {
  const [seen, data] = [isHidden ? newFolder('shop') : folder, newFolder('data')];
  const elsewhere = isHidden ? ['--tmpfs', join(seen, '..'), '--bind', folder, seen] : [];
  const jail = ['--dev-bind', '/', '/', ...elsewhere, '--chdir', seen];
  const env = { PATH: process.env.PATH, HOME: data, COUNTERSIGN_DATA: data };
  const bwrap = (await findBubblewrap())!;
  async function run(command: string[], input = '', more = {}) {
    const running = promisify(execFile)(bwrap, [...jail, ...command], { env: { ...env, ...more } });
    running.child.stdin!.end(input);
    return running.catch((error: { stdout: string; stderr: string; code: number }) => error);
  }
  const asAdmin = { COUNTERSIGN_URL: stack.url, COUNTERSIGN_TOKEN: stack.admin.token };
  const countersign = (...args: string[]) => run([process.execPath, PROGRAM, ...args], '', asAdmin);
  async function hook(event: string, fields: object) {
    const { hooks } = JSON.parse(readFileSync(join(folder, '.claude/settings.local.json'), 'utf8'));
    const input = JSON.stringify({ cwd: seen, session_id: 'one', hook_event_name: event, ...fields });
    return JSON.parse((await run(['sh', '-c', hooks[event].at(-1).hooks[0].command], input)).stdout);
  }
  return {
    countersign,
    git: (...args: string[]) =>
      git(['-c', `user.name=${person}`, '-c', 'user.email=a@example.test', ...args], { cwd: folder }),
    write: (path: string, content: string | Buffer) => writeFileSync(join(folder, path), content),
    async init(...more: string[]) {
      const args = ['--agent', 'claude', '--person', person, '--test', 'node --test', '--setup', '', '--json', ...more];
      const { stdout, stderr } = await countersign('init', ...args);
      return JSON.parse(stdout || JSON.stringify(stderr));
    },
    start: () => hook('UserPromptSubmit', { prompt: 'Fix the total' }),
    stop: () => hook('Stop', { last_assistant_message: 'Done.' }),
  };
}

async function storedBytes(repository: string): Promise<number> {
  const sum = 'SELECT coalesce(sum(bytes), 0)::int AS bytes FROM countersign.bundles WHERE repository = $1';
  return (await stack.sql.query(sum, [repository])).rows[0].bytes;
}

async function replaceVerifier() {
  await stack.processes.verifier.stop();
  stack.processes.verifier = await stack.start('verifier');
}

const VERIFIED = { systemMessage: expect.stringMatching(/^Countersign: verified/) };

describe('a verifier that cannot see the folder', { timeout: 180_000 }, () => {
  it('is sent a repository that has no remote once, and then only what changes', async () => {
    const shop = await newShop('shop', { 'photo.txt': randomBytes(700 * KiB).toString('base64') });
    const me = await laptop(shop.url, 'solo');
    me.write('.env', 'TOKEN=1\n');
    const { repository, trial, without } = await me.init();
    const { name } = repository;
    expect(trial).toMatchObject({ outcome: 'ready', steps: [{ tests: { failed: 1 } }] });
    expect(without).toEqual([
      expect.stringMatching(/neither this folder.*no tags or lent files/),
      expect.stringContaining('.env'),
    ]);
    const first = await storedBytes(name);

    // The new commit does not descend from the one that was sent, and the large file is not committed.
    await me.git('commit', '--quiet', '--amend', '--message', 'Reworded');
    me.write('draft.bin', randomBytes(400 * KiB));
    await me.start();
    me.write('total.js', total('a * b'));
    expect(await me.stop()).toEqual({ decision: 'block', reason: expect.stringContaining('6 == 5') });
    await me.git('commit', '--quiet', '--amend', '--message', 'Reworded again');
    await me.git('reflog', 'expire', '--expire=now', '--all');
    await me.git('gc', '--quiet', '--prune=now');
    await replaceVerifier();
    me.write('total.js', total('a + b'));
    expect(await me.stop()).toEqual({
      systemMessage: expect.stringMatching(/^Countersign: verified[^]*unchecked: \.env/),
    });
    expect((await storedBytes(name)) - first).toBeLessThan(420 * KiB);

    await me.git('add', '--all', '--', '.', ':!.env');
    await me.git('commit', '--quiet', '--message', 'Add the numbers');
    const verdict = JSON.parse((await me.countersign('verdict', '--json')).stdout);
    expect(verdict).toMatchObject({ verified: true, tasks: [expect.any(String)] });
    expect(await me.countersign('verdict', 'HEAD~')).toMatchObject({
      code: 1,
      stdout: expect.stringContaining('is not verified'),
    });
    expect(await stack.admin.call('get_commit', { name, sha: verdict.commit })).toEqual({ verified: false, tasks: [] });

    const [attestation, key] = ['attestation.json', 'key.pem'].map((file) => join(stack.folder, file)) as [
      string,
      string,
    ];
    await me.countersign('attest', verdict.tasks[0], '--output', attestation);
    writeFileSync(key, (await me.countersign('audit', 'key')).stdout);
    const check = async (revision: string) =>
      (
        await me.countersign(
          'check-attestation',
          attestation,
          '--key',
          key,
          '--commit',
          await me.git('rev-parse', revision),
        )
      ).stdout;
    expect([await check('HEAD'), await check('HEAD~')]).toEqual([
      expect.stringContaining('is verified'),
      expect.stringContaining('REFUSED'),
    ]);
  });

  it('takes what a team’s remote has from there, and the rest from bundles', async () => {
    const origin = await newShop('team.git', { 'photo.txt': randomBytes(700 * KiB).toString('base64') });
    await origin.git('config', 'receive.denyCurrentBranch', 'ignore');
    async function clone(person: string) {
      const folder = newFolder(`clone of ${person}`);
      await git(['clone', '--quiet', origin.url, folder]);
      return laptop(folder, person);
    }
    const [me, other] = [await clone('first'), await clone('second')];
    await other.git('remote', 'set-head', 'origin', '--delete');
    const { repository, without } = await me.init('--no-try');
    const { name } = repository;
    expect(repository).toMatchObject({ name: 'team', url: origin.url });
    expect(without).toEqual([expect.stringContaining('sends what is not pushed')]);
    expect((await other.init('--no-try')).repository.name).toBe(name);

    me.write('notes.txt', 'Not pushed\n');
    await me.git('add', 'notes.txt');
    await me.git('commit', '--quiet', '--message', 'Add notes');
    await me.start();
    me.write('total.js', total('a * b'));
    expect((await me.stop()).decision).toBe('block');
    expect(await storedBytes(name)).toBeLessThan(4 * KiB);

    expect(await stack.admin.call('remove_bundles', { name, sender: 'another' })).toEqual({ removed: 0 });
    expect(await stack.admin.call('remove_bundles', { name })).toEqual({ removed: 2 });
    await replaceVerifier();
    me.write('total.js', total('a + b'));
    expect(await me.stop()).toEqual(VERIFIED);
    await me.git('commit', '--quiet', '--all', '--amend', '--message', 'Squashed');
    await me.git('push', '--quiet', 'origin', 'main');
    const lookUp = (sha: string) => stack.admin.call('get_commit', { name, sha });
    // The notes were in the turn's base, and reached the branch only with the agent's work.
    expect(await lookUp(await me.git('rev-parse', 'HEAD'))).toMatchObject({
      verified: false,
      reason: expect.stringContaining('is not verified and is not on main'),
    });
    expect(await lookUp(origin.base)).toEqual({ verified: false, tasks: [], tree: expect.any(String) });

    await other.start();
    other.write('model.bin', randomBytes(101 * KiB * KiB));
    await other.git('add', '--intent-to-add', 'model.bin');
    expect((await other.stop()).systemMessage).toMatch(
      /UNVERIFIED.*100 MiB that a bundle may hold.*model\.bin \(101 MiB\)/,
    );
  });

  it('is sent the files alone of a shallow clone whose remote it cannot read', async () => {
    const origin = await newShop('private');
    await origin.git('commit', '--quiet', '--allow-empty', '--message', 'Later');
    const folder = newFolder('shallow');
    await git(['clone', '--quiet', '--depth=1', `file://${origin.url}`, folder]);
    const me = await laptop(folder, 'shallow');
    await me.git('remote', 'set-url', 'origin', newFolder('unreadable.git'));
    expect((await me.init('--no-try')).without).toEqual([expect.stringContaining('no history')]);
    await me.start();
    me.write('total.js', total('a + b'));
    expect(await me.stop()).toEqual(VERIFIED);
  });
});

it.concurrent.for([
  ['remote', true],
  ['folder', false],
] as const)(
  'sends a verifier that reads the %s what changes in a submodule and an LFS file, and stores none of it in .git',
  { timeout: 180_000 },
  async ([person, isHidden]) => {
    const shown = `['kept.csv', 'prices.csv'].map((path) => require('fs').readFileSync(__dirname + '/' + path)).join('')`;
    const sums = await newShop('sums');
    const origin = await newShop(person, {
      'total.js': total(`${shown} + require('./the sums/total.js').total(a, b)`),
    });
    const FROM_FOLDERS = ['-c', 'protocol.file.allow=always'];
    await origin.git(...FROM_FOLDERS, 'submodule', '--quiet', 'add', sums.url, 'the sums');
    await origin.git('commit', '--quiet', '--message', 'Add the sums');
    const folder = newFolder(`${person} clone`);
    await git([...FROM_FOLDERS, 'clone', '--quiet', '--recursive', origin.url, folder]);
    const me = await laptop(folder, person, isHidden);
    await me.git('-C', 'the sums', 'commit', '--quiet', '--allow-empty', '--message', 'Not pushed');
    await me.git('lfs', 'install', '--local', '--skip-repo');
    me.write('.gitattributes', '*.csv filter=lfs -text\n');
    for (const name of ['kept', 'prices']) me.write(`${name}.csv`, `${name} `);
    await me.git('add', '--all');
    await me.git('commit', '--quiet', '--message', 'Not pushed');
    const { repository, tokens } = await me.init('--no-try');
    const objectsIn = (top: string) =>
      readdirSync(top, { recursive: true, encoding: 'utf8' }).filter((path) => /objects.*\w{38}/.test(path));
    const before = objectsIn(join(folder, '.git'));

    await me.start();
    me.write('prices.csv', 'new prices ');
    me.write('the sums/total.js', total('a * b'));
    expect((await me.stop()).reason).toContain('kept new prices 6');
    expect(objectsIn(join(folder, '.git'))).toEqual(before);
    expect(objectsIn(join(tokens, '../snapshots/lfs'))).toHaveLength(1);
    await me.countersign('init', '--remove');
    expect(await storedBytes(repository.name)).toBe(0);
    const { tasks } = await stack.admin.call('list_tasks', { repository: repository.name });
    expect(tasks).toMatchObject([{ status: 'cancelled' }]);
  },
);

it(
  'sends a verifier that reads the folder the commit that an open task needs and the folder has lost',
  { timeout: 180_000 },
  async () => {
    const shop = await makeShop(stack);
    const { repository, without } = await shop.init('--test', 'node --test', '--setup', '');
    expect([repository.url, without, await storedBytes(repository.name)]).toEqual([shop.root, [], 0]);
    shop.write({ 'notes.txt': 'Not committed\n' });
    await shop.start();
    shop.write({ 'total.js': total('a * b') });
    expect((await shop.stop()).decision).toBe('block');

    await shop.git('commit', '--quiet', '--amend', '--message', 'Reworded');
    await shop.git('reflog', 'expire', '--expire=now', '--all');
    await shop.git('gc', '--quiet', '--prune=now');
    await replaceVerifier();
    shop.write({ 'total.js': total('a + b') });
    expect(await shop.stop()).toEqual(VERIFIED);
    expect(await shop.git('for-each-ref', '--format=%(refname)')).toBe('refs/heads/main');
  },
);

describe('a bundle', { timeout: 60_000 }, () => {
  async function send(name: string, bundle: Buffer, commit: string, digest = hash('sha256', bundle)) {
    await stack.admin.call('send_bundle_part', { name, digest, part: 0, content: bundle.toString('base64') });
    return stack.admin.call('finish_bundle', { name, digest, commits: [commit], standalone: true });
  }

  it('is refused at no strike when git finds it malformed, and is read by no pool that has no run of it', async () => {
    const [shop, scratch] = [await newShop('checked'), await newShop('scratch')];
    const builder = await stack.actor('builder', ['worker']);
    await stack.admin.call('register_repository', { name: 'checked', url: shop.url });
    const inScratch = (args: string[], input: string) => git(args, { cwd: scratch.url, input });
    const blob = await scratch.git('rev-parse', 'HEAD:total.js');
    const tree = await inScratch(['mktree'], `100644 blob ${blob}\t.git\n`);
    const commit = await scratch.git('commit-tree', '-m', 'Malformed', tree);
    const pack = await gitBytes(['pack-objects', '--revs', '--stdout'], { cwd: scratch.url, input: `${commit}\n` });
    const bundle = Buffer.concat([writeBundleHeader(commit, []), pack]);
    await expect(send('checked', pack, commit)).rejects.toThrow('not a git bundle');
    await expect(send('checked', bundle, commit, '0'.repeat(64))).rejects.toThrow('not that of the parts');
    const { digest } = await send('checked', bundle, commit);
    expect(await codeOf(builder.call('send_bundle_part', { name: 'checked', digest, part: 0, content: '' }))).toBe(
      'E_FORBIDDEN',
    );

    const verification_steps = [{ type: 'command', command: 'true' }];
    const { id: task_id } = await createTask(stack.admin, {
      repository: { name: 'checked', base: shop.base },
      verification_steps,
    });
    const nats = await connectNats(stack.nats.urls['verifier-default']);
    onTestFinished(() => nats.close());
    const calls = [{ id: 'k', operation: 'read_bundle_part', input: { job: { task_id }, digest, part: 0 } }];
    const answer = await nats.request(subjects.pool('default'), JSON.stringify({ issued_at: new Date(), calls }), {
      timeout: 30_000,
    });
    expect(answer.json<Outcomes>().outcomes).toMatchObject([{ problem: { code: 'E_FORBIDDEN' } }]);

    await builder.call('claim_done', { task_id, summary: 'Done.', commit });
    await vi.waitFor(
      async () =>
        expect(await stack.admin.call('get_task', { task_id })).toMatchObject({
          strikes: 0,
          claims: [
            { bundle: digest, inconclusive: { reason: expect.stringMatching(/Git refuses the bundle.*hasDotgit/) } },
          ],
        }),
      { timeout: 30_000, interval: 200 },
    );
  });

  it('that git made serves a claim and its recheck, with nothing at the URL', async () => {
    const shop = await newShop('by hand');
    const commit = await shop.commit({ 'README.md': 'A shop.\n' });
    const maker = await stack.actor('maker', ['worker']);
    await stack.admin.call('register_repository', { name: 'by-hand', url: newFolder('nowhere') });
    await send('by-hand', await gitBytes(['bundle', 'create', '-', 'HEAD'], { cwd: shop.url }), commit);
    const { id: task_id } = await createTask(stack.admin, {
      kind: 'docs',
      repository: { name: 'by-hand', base: shop.base },
      verification_steps: [{ type: 'command', command: 'test -f total.js' }],
      recheck: 1,
    });
    expect(await maker.claimAndWait({ task_id, summary: 'Done.', commit })).toMatchObject({ status: 'verified' });
    await vi.waitFor(
      async () =>
        expect(
          (await stack.admin.call('list_events', { task_id, type: 'recheck.finished' })).events[0]?.data,
        ).toMatchObject({ outcome: 'passed' }),
      { timeout: 30_000, interval: 200 },
    );
  });

  const id = (digit: number) => String(digit).repeat(40);
  const EMPTY_PACK = Buffer.from('PACK\0\0\0\x02\0\0\0\0');

  it('is refused past its repository’s quota, until those that are not in use make room', async () => {
    await stack.admin.call('register_repository', { name: 'full', url: '/nowhere' });
    const add = (tip: number) => send('full', Buffer.concat([writeBundleHeader(id(tip), []), EMPTY_PACK]), id(tip));
    const set = (values: string) =>
      stack.sql.query(`UPDATE countersign.bundles SET ${values} WHERE repository = 'full'`);
    await add(1);
    await set(`bytes = ${limits.repositoryBundleBytes}`);
    await expect(add(2)).rejects.toMatchObject({ code: 'E_TOO_LARGE', message: expect.stringContaining('DELETE') });
    await set(`used_at = now() - interval '2 hours'`);
    expect((await add(2)).bytes).toBe(await storedBytes('full'));
  });

  it('is deleted after a month without use, unless an open task or a bundle in use builds on it', async () => {
    await stack.admin.call('register_repository', { name: 'aged', url: '/nowhere' });
    const chains = { 1: [], 2: [1], 3: [2], 4: [], 5: [4], 6: [1] };
    for (const [tip, requires] of Object.entries(chains))
      await send('aged', Buffer.concat([writeBundleHeader(id(+tip), requires.map(id)), EMPTY_PACK]), id(+tip));
    await createTask(stack.admin, { repository: { name: 'aged', base: id(5) } });
    await stack.sql.query(
      `UPDATE countersign.bundles SET used_at = now() - interval '31 days' WHERE repository = 'aged'`,
    );
    expect(await stack.admin.call('find_bundled', { name: 'aged', commits: [id(3), id(7)] })).toMatchObject({
      held: [id(3)],
      needs: [],
    });

    await stack.start('tasks');
    const left = `SELECT commits[1] AS tip FROM countersign.bundles WHERE repository = 'aged' ORDER BY 1`;
    await vi.waitFor(
      async () => expect((await stack.sql.query(left)).rows.map(({ tip }) => tip)).toEqual([1, 2, 3, 4, 5].map(id)),
      { timeout: 30_000 },
    );
  });
});
