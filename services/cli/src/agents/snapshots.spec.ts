import { randomBytes } from 'node:crypto';
import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  realpathSync,
  rmSync,
  statSync,
  truncateSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { git, orNothing } from '@countersign/repo/git/git';
import { makeRepository } from '@countersign/verifier/testing/repository';
import { expect, it, onTestFinished, vi } from 'vitest';
import { MiB } from './file-sizes';
import { Snapshots } from './snapshots';

const everythingIn = (folder: string) => (readdirSync(folder, { recursive: true }) as string[]).sort();

async function setUp() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'countersign: снимки ')));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const [root, project] = [join(folder, 'shop'), join(folder, 'project')];
  mkdirSync(root);
  const repository = await makeRepository(root, { 'total.js': 'one\n' });
  const store = join(project, 'snapshots');
  return {
    ...repository,
    root,
    project,
    store,
    open: () => Snapshots.open(project, { root, gitFolder: join(root, '.git') }),
    write(path: string, content: string | Buffer, bytes?: number) {
      mkdirSync(dirname(join(root, path)), { recursive: true });
      writeFileSync(join(root, path), content);
      if (bytes) truncateSync(join(root, path), bytes);
    },
    filesOf: async (tree: string) => (await git(['ls-tree', '-r', '--name-only', tree], { cwd: store })).split('\n'),
    /** Whether the store can read all that the id leads to. */
    isWhole: async (id: string) =>
      (await orNothing(git(['rev-list', '--objects', '--quiet', id], { cwd: store }))) !== undefined,
    async prune() {
      await repository.git('reflog', 'expire', '--expire=now', '--all');
      await repository.git('gc', '--quiet', '--prune=now');
    },
  };
}

it('takes a snapshot with the git settings that Copilot gives its hooks', async () => {
  const shop = await setUp();
  const settings = { GIT_CONFIG_COUNT: '1', GIT_CONFIG_KEY_0: 'safe.bareRepository', GIT_CONFIG_VALUE_0: 'explicit' };
  for (const [name, value] of Object.entries(settings)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
  shop.write('more.js', 'more\n');
  expect(await shop.filesOf((await (await shop.open()).take(shop.root)).tree)).toEqual(['more.js', 'total.js']);
});

it('adds nothing to the person’s .git, and outlives their deleting the branch and pruning', async () => {
  const shop = await setUp();
  await shop.git('checkout', '--quiet', '-b', 'feature');
  for (const text of ['two\n', 'three\n']) {
    shop.write('total.js', text);
    await shop.git('commit', '--quiet', '--all', '--message', text);
  }
  shop.write('staged.js', 'only in the index\n');
  await shop.git('add', 'staged.js');
  shop.write('notes.txt', 'private\n');
  const before = everythingIn(join(shop.root, '.git'));
  const snapshots = await shop.open();
  const start = await snapshots.take(shop.root);
  shop.write('more.js', 'more\n');
  const stop = await snapshots.take(shop.root);
  const replayed = await snapshots.replay(start.tree, stop.tree, start.head!.tree);
  const work = await snapshots.commit(stop.tree, [await snapshots.commitOf(start)], 'Work');
  expect(everythingIn(join(shop.root, '.git'))).toEqual(before);
  expect(statSync(shop.store).mode & 0o777).toBe(0o700);

  await shop.git('checkout', '--quiet', '--force', 'main');
  await shop.git('branch', '--quiet', '-D', 'feature');
  await shop.prune();
  await expect(shop.git('cat-file', '-e', start.head!.commit)).rejects.toThrow();
  expect([await shop.isWhole(work), await shop.isWhole(replayed!)]).toEqual([true, true]);
  expect(await snapshots.ask(['rev-list', '--count', await snapshots.commitOf(start)])).toBe('4');
});

it('takes over what 0.1.0 kept under its refs, and deletes them', async () => {
  const shop = await setUp();
  const commit = await shop.commit({ 'notes.txt': 'private\n' });
  await shop.git('update-ref', 'refs/countersign/0123456789abcdef', commit);
  await shop.git('checkout', '--quiet', 'main');
  await shop.open();
  await shop.prune();
  expect(await shop.git('for-each-ref', '--format=%(refname)')).toBe('refs/heads/main');
  expect(await shop.isWhole(commit)).toBe(true);
});

it('clears away old snapshots, but for those that a ledger names', async () => {
  const shop = await setUp();
  const snapshots = await shop.open();
  const treeWith = async (text: string | Buffer) => (
    shop.write('data.bin', text),
    (await snapshots.take(shop.root)).tree
  );
  const [named, forgotten] = [await treeWith('named'), await treeWith(randomBytes(1000))];
  // Git may touch the first pack as it reads an unchanged file again, and clearing waits for two old ones.
  await treeWith('another');
  writeFileSync(join(shop.project, 'ledger.json'), JSON.stringify({ base: named }));
  const lastWeek = Date.now() / 1000 - 7 * 86_400;
  for (const path of everythingIn(shop.store)) utimesSync(join(shop.store, path), lastWeek, lastWeek);
  for (let count = 0; count < 200; count++)
    writeFileSync(join(shop.store, 'kept', randomBytes(20).toString('hex')), '');

  const latest = await treeWith('latest');
  expect(await Promise.all([named, forgotten, latest].map(shop.isWhole))).toEqual([true, false, true]);
});

it('leaves out untracked credentials and large files, and says so whenever it matters', async () => {
  const shop = await setUp();
  const taken = ['.env.example', '.env.added', 'public.pem', 'test/fixtures/.env', 'web/.npmrc'];
  for (const path of [...taken, '.env', 'api/.env.local', 'venv/pyvenv.cfg', 'venv/lib/site.py'])
    shop.write(path, 'A=1\n');
  shop.write('server.key', '-----BEGIN PRIVATE KEY-----\n');
  shop.write('dump [1].sql', '', 100 * MiB);
  await shop.git('add', '--intent-to-add', '.env.added');
  const snapshots = await shop.open();
  expect((await shop.filesOf((await snapshots.take(shop.root)).tree)).sort()).toEqual([...taken, 'total.js'].sort());

  const sentence = expect.stringContaining(
    'unchecked: .env (credentials), api/.env.local (credentials), dump [1].sql (100 MiB), server.key (credentials).',
  );
  expect([snapshots.withLeftOut({}, 'start'), snapshots.withLeftOut({}, 'stop')]).toEqual([{}, {}]);
  expect(snapshots.withLeftOut({ tell: 'verified.' }, 'stop')).toEqual({ tell: sentence });
  expect(snapshots.withLeftOut({ block: 'failed.' }, 'stop')).toEqual({ block: sentence });
  shop.write('.env', 'A=22\n');
  await snapshots.take(shop.root);
  expect(snapshots.withLeftOut({}, 'stop')).toEqual({ tell: sentence });

  for (let count = 0; count < 14; count++) shop.write(`data/${count}.bin`, '', (count === 3 ? 20 : 19) * MiB);
  await expect(snapshots.take(shop.root)).rejects.toThrow('more than 250 MiB. The largest are data/3.bin (20 MiB),');
});

it('names a folder of dependencies or a cache only when it has changed, and a left-out file that is gone', async () => {
  const shop = await setUp();
  const snapshots = await shop.open();
  async function turn(work: () => void) {
    await snapshots.take(shop.root);
    snapshots.withLeftOut({}, 'start');
    work();
    await snapshots.take(shop.root);
    return snapshots.withLeftOut({}, 'stop').tell;
  }
  shop.write('node_modules/a/index.js', 'one\n');
  expect(await turn(() => ['lib/CACHEDIR.TAG', 'lib/a.js'].forEach((path) => shop.write(path, '')))).toContain(
    'unchecked: lib/ (dependencies or a cache).',
  );
  expect(snapshots.withLeftOut({ tell: 'verified.' }, 'stop')).toEqual({ tell: 'verified.' });
  shop.write('.env', 'A=1\n');
  const told = await turn(() => shop.write('node_modules/a/index.js', 'longer\n'));
  expect(told).toContain('unchecked: .env (credentials), node_modules/ (dependencies or a cache).');
  expect(await turn(() => rmSync(join(shop.root, '.env')))).toContain('unchecked: .env (deleted).');
});
