import { existsSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { git } from '@countersign/repo/git/git';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { writeInside } from '@countersign/sandbox/disk/confined-files';
import { removeTree } from '@countersign/sandbox/disk/folders';
import { ClaimFailed, Inconclusive } from '@countersign/proof/inconclusive';
import { type TestContext, testContext } from '../testing/context';
import type { TestRepository } from '../testing/repository';
import type { Claim } from './mirrors';

let context: TestContext;
let shop: TestRepository;
beforeAll(async () => {
  context = await testContext();
  shop = await context.repository({ 'price.txt': '1\n', 'name.txt': 'shop\n' });
});
afterAll(() => context.close());

async function open(claim: Claim) {
  const source = await context.mirrors.open(claim, new AbortController().signal);
  await source.release();
  return source;
}

async function refuses(claim: Claim, kind: new () => Error, message: RegExp) {
  const error = await open(claim).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(kind);
  expect(error.message).toMatch(message);
}

describe('fetching a claim', () => {
  it('finds commits on no branch or under other refs, for many claims at once', async () => {
    const commits = await Promise.all([2, 3, 4, 5].map((price) => shop.commit({ 'price.txt': `${price}\n` })));
    await shop.git('update-ref', 'refs/pull/1/head', commits[0]!);
    const sources = await Promise.all(commits.map((commit) => open(shop.claim(commit))));
    expect(sources.map(({ base, head }) => [base, head])).toEqual(commits.map((commit) => [shop.base, commit]));
  });

  it("reads a repository of another user's, and a shallow one", async () => {
    const other = await context.repository({ a: '1' });
    const base = await other.commit({ a: '2' });
    const head = await other.commit({ a: '3' }, base);
    const url = join(context.folder, 'shallow');
    await other.git('clone', '--quiet', '--depth=2', `file://${other.url}`, url);
    await context.sandbox.handOver(url);
    expect((await open(other.claim(head, { url, base }))).head).toBe(head);
  });

  it('finds a commit below a tip on a server that offers only tips', async () => {
    const old = await context.repository({ a: '1' });
    const commit = await old.commit({ a: '2' });
    await old.git('branch', 'work', await old.commit({ a: '3' }, commit));
    // Such a server is git behind an ssh that does not pass on the wish for protocol version 2.
    const ssh = 'f() { unset GIT_PROTOCOL; eval "$2"; }; f';
    const remote = await testContext({ environment: { GIT_SSH_COMMAND: ssh, GIT_SSH_VARIANT: 'simple' } });
    onTestFinished(remote.close);
    const claim = old.claim(commit, { url: `ssh://server.invalid${old.url}` });
    expect((await remote.mirrors.open(claim, new AbortController().signal)).head).toBe(commit);
  });

  it('needs no remote for what it fetched before a restart', async () => {
    const gone = await context.repository({ a: '1' });
    const [claim, data] = [gone.claim(await gone.commit({ a: '2' })), join(context.folder, 'restarted')];
    for (let start = 0; start < 2; start++) {
      const worker = await testContext({ data });
      const source = await worker.mirrors.open(claim, new AbortController().signal).finally(worker.close);
      expect(source.head).toBe(claim.commit);
      await removeTree(gone.url);
    }
  });

  it('fetches again into a mirror that was evicted', async () => {
    const small = await testContext({ cacheBytes: 1 });
    onTestFinished(small.close);
    const claim = shop.claim(await shop.commit({ 'price.txt': '7\n' }));
    for (let time = 0; time < 2; time++) {
      const { mirror, head, release } = await small.mirrors.open(claim, new AbortController().signal);
      expect(await git(['show', `${head}:price.txt`], { cwd: mirror })).toBe('7');
      await release();
      expect(existsSync(mirror)).toBe(false);
    }
  });

  it('reads a SHA-256 repository', async () => {
    const url = join(context.folder, 'sha256');
    await mkdir(url);
    const run = (...args: string[]) => shop.git('-C', url, ...args);
    await run('init', '--quiet', '--object-format=sha256');
    await run('commit', '--allow-empty', '--message=Start');
    await writeInside(url, 'a', { bytes: 'text' });
    await run('add', 'a');
    await run('commit', '--message=Add');
    const [base, head] = (await run('rev-parse', 'HEAD~', 'HEAD')).split('\n');
    const source = await open(shop.claim(head!, { url, base }));
    expect(await (await context.checkouts.create(source, source.head)).read('a')).toBe('text');
    expect((await context.mirrors.openAt(source.repository, undefined, new AbortController().signal)).head).toBe(head);
  });

  it("runs no program that the claimant's repository names", async () => {
    const rigged = await context.repository({ a: '1' });
    const commit = await rigged.commit({ a: '2' });
    const trace = join(context.folder, 'ran');
    const settings = {
      'uploadpack.packObjectsHook': `touch ${trace};`,
      'remote.origin.url': shop.url,
      'remote.origin.promisor': 'true',
      'remote.origin.uploadpack': `touch ${trace}; git upload-pack`,
    };
    for (const [name, value] of Object.entries(settings)) await rigged.git('config', name, value);
    await open(rigged.claim(commit));
    await refuses(rigged.claim('7'.repeat(40)), ClaimFailed, /is not a commit/);
    expect(existsSync(trace)).toBe(false);
  });
});

it('opens one commit with nothing to compare: the one that is given, the followed tip, or HEAD', async () => {
  const [loose, head] = [await shop.commit({ a: 'loose' }), await shop.commit({ a: 'head' })];
  for (const [given, follow, commit] of [
    [loose, 'main', loose],
    [undefined, 'main', await shop.git('rev-parse', 'main')],
    [undefined, undefined, head],
  ]) {
    const { repository } = shop.claim(head, { follow });
    const source = await context.mirrors.openAt(repository, given, new AbortController().signal);
    expect(source).toMatchObject({ base: commit, head: commit });
  }
});

describe('a claim that fails before any step', () => {
  it('names something that is not a commit there', async () => {
    const tree = await shop.git('rev-parse', `${shop.base}^{tree}`);
    for (const id of ['5'.repeat(40), '5'.repeat(64), tree])
      await refuses(shop.claim(id), ClaimFailed, /not a commit of shop/);
    await refuses(shop.claim('5'.repeat(64), { base: undefined, follow: 'main' }), ClaimFailed, /not a commit of shop/);
    await refuses(shop.claim('--upload-pack=x'), ClaimFailed, /names no commit/);
  });

  it('does not descend from the base, or does not differ from it', async () => {
    const [base, sibling] = [await shop.commit({ a: '1' }), await shop.commit({ b: '1' })];
    await refuses(shop.claim(sibling, { base }), ClaimFailed, /does not descend/);
    await refuses(shop.claim(shop.base), ClaimFailed, /changes nothing/);
    await refuses(shop.claim(await shop.commit({})), ClaimFailed, /changes nothing/);
  });

  it('is inconclusive instead when the repository, its base or its branch is missing', async () => {
    const commit = await shop.commit({ a: '2' });
    await refuses(shop.claim(commit, { url: join(context.folder, 'absent') }), Inconclusive, /Could not fetch/);
    await refuses(shop.claim(commit, { base: '6'.repeat(40) }), Inconclusive, /The base 6+ is not/);
    await refuses(shop.claim(commit, { follow: 'absent' }), Inconclusive, /Could not fetch/);
  });
});

describe('following a branch', () => {
  let tip: string;
  const following = (commit: string) => shop.claim(commit, { base: undefined, follow: 'release/1' });
  beforeAll(async () => {
    tip = await shop.commit({ 'name.txt': 'store\n' });
    await shop.git('branch', 'release/1', tip);
  });

  it('judges the merge onto its tip, which is the same commit each time', async () => {
    const claim = following(await shop.commit({ 'price.txt': '9\n' }));
    const { base, head, mirror } = await open(claim);
    expect(base).toBe(tip);
    expect(await git(['show', `${head}:name.txt`, `${head}:price.txt`], { cwd: mirror })).toBe('store\n9');
    expect((await open(claim)).head).toBe(head);
  });

  it('fails a conflict by name, and work that the branch has already', async () => {
    await refuses(
      following(await shop.commit({ 'name.txt': 'stall\n' })),
      ClaimFailed,
      /conflicts with release\/1 in name\.txt\./,
    );
    await refuses(following(shop.base), ClaimFailed, /changes nothing/);
  });

  it('rechecks merged work on the tip', async () => {
    expect((await open({ ...following(shop.base), recheck: true })).head).toBe(tip);
  });
});
