import { execSync } from 'node:child_process';
import { mkdtemp, symlink, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import type { Dispatch, DispatchedStep } from '@countersign/contracts/run';
import { outcomeOf } from '@countersign/proof/testing/world';
import { fenceOf } from '@countersign/repo/fence';
import { authorship, git } from '@countersign/repo/git/git';
import { planMirror } from '@countersign/repo/git/plan-mirror';
import { writeInside } from '@countersign/sandbox/disk/confined-files';
import { removeTree } from '@countersign/sandbox/disk/folders';
import { DEFAULT_LIMITS } from '@countersign/sandbox/settings';
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import { checkClaim } from '../check-claim';
import { step, type TestContext, testContext } from '../testing/context';
import { dispatchOf } from '../testing/dispatch';
import { digestOf, pointerTo, serveForge } from '../testing/forge';
import type { Files, TestRepository } from '../testing/repository';
import { tryRepository } from '../trial/try-repository';
import type { Claim } from './mirrors';

vi.setConfig({ testTimeout: 120_000 });
const { signal } = new AbortController();
let context: TestContext;
beforeAll(async () => void (context = await testContext()));
afterAll(() => context.close());

/** What a command prints in the claim's checkout. */
async function output(claim: Claim, command: string, { mirrors, checkouts } = context) {
  const source = await mirrors.open(claim, signal);
  const checkout = await checkouts.create(source, source.head);
  const { stdout, stderr } = await checkout.run({ command, timeoutSeconds: 30 });
  await Promise.all([checkout.dispose(), source.release()]);
  return stdout + stderr;
}

async function judges(claim: Claim, steps: DispatchedStep[], outcome: string, says = '', rest: Partial<Dispatch> = {}) {
  const result = await checkClaim(dispatchOf(steps, { ...claim, ...rest }), context, signal);
  expect(outcomeOf(result), JSON.stringify(result)).toBe(outcome);
  expect(JSON.stringify(result)).toContain(says);
}

/** A commit on `parent` with these files, and with submodules at these commits. No folder has them. */
async function linking(
  repository: TestRepository,
  links: Record<string, string>,
  files: Files = {},
  parent = repository.base,
) {
  await repository.commit(files, parent);
  for (const [path, id] of Object.entries(links))
    await repository.git('update-index', '--add', '--cacheinfo', `160000,${id},${path}`);
  await repository.git('commit', '--quiet', '--amend', '--allow-empty', '--no-edit');
  return repository.git('rev-parse', 'HEAD');
}

const declaring = (urls: Record<string, string>, more = ''): Files => ({
  '.gitmodules': Object.entries(urls)
    .map(([path, url]) => `[submodule "${path}"]\npath = ${path}\nurl = ${url}\n${more}`)
    .join(''),
});

const beside = ({ url }: TestRepository) => `../${encodeURI(basename(url))}`;

async function cloneOf({ url }: TestRepository, ...flags: string[]) {
  const folder = await mkdtemp(join(context.folder, 'clone '));
  await git(['clone', '--quiet', ...flags, `file://${url}`, folder], { env: { GIT_NO_LAZY_FETCH: undefined } });
  return folder;
}

describe('history', () => {
  it("has the base's tags and ancestors, read-only, and nothing of other branches or of the maker's tags", async () => {
    const shop = await context.repository({ a: '1' });
    const commits = Array.from(
      { length: 300 },
      (_, at) => `commit refs/heads/main\ncommitter a <a@b> ${at} +0000\ndata 0\n${at ? '' : `from ${shop.base}\n`}`,
    );
    await git(['fast-import', '--quiet'], { cwd: shop.url, input: commits.join('\n') });
    const base = await shop.git('rev-parse', 'main');
    const [other, head] = [await shop.commit({ secret: 'other task' }, base), await shop.commit({ a: '2' }, base)];
    await shop.git('tag', '--message=Release', 'v1.0.0', shop.base);
    await shop.git('tag', 'v9-other', other);
    await shop.git('tag', '--message=Mine', 'v9-maker', head);
    await (await context.mirrors.open(shop.claim(other), signal)).release();

    const claim = shop.claim(head, { base, setup: 'git describe --tags --abbrev=0 > version' });
    const command = `git describe | cut -d- -f1,2; git tag; cat version; git fsck --no-progress; git remote; git cat-file --batch-all-objects --batch-check | grep -c commit
      for folder in $(cat .git/objects/info/alternates); do test -w $folder/pack || echo read-only; done`;
    expect(await output(claim, command)).toBe('v1.0.0-301\nv1.0.0\nv1.0.0\n302\nread-only\nread-only\n');
    await shop.git('tag', 'v1.1.0', base);
    expect(await output(claim, 'cat version')).toBe('v1.1.0\n');

    const [one, next] = [
      await context.mirrors.openAt(claim.repository, base, signal),
      await context.mirrors.openAt(claim.repository, head, signal),
    ];
    expect(next.whole(head).mounts[0]).toEqual(one.whole(base).mounts[0]);
  });

  it('lets no tag turn a step from red to green', async () => {
    const shop = await context.repository({ 'a.js': '1' });
    const steps = [step('git describe --tags')];
    await judges(shop.claim(await shop.commit({ 'a.js': '2' })), steps, 'rejected');
    await shop.git('tag', 'v1', shop.base);
    await judges(shop.claim(await shop.commit({ 'a.js': '3' })), steps, 'change_not_demonstrated');
  });
});

describe('submodules', () => {
  const tests = [step('node --test test/', { type: 'test' })];
  const TEST = `const test = require('node:test'), { equal } = require('node:assert'), fs = require('node:fs');
    const skip = !fs.existsSync('PATH/rate.js');
    test('postage', { skip }, () => equal(require('../src/postage.js')(2), Number(fs.readFileSync('PATH/test/expected.txt'))));`;
  const rating = (cents: number) => ({ 'rate.js': `// TODO: theirs ${cents}\nmodule.exports = () => ${cents};\n` });

  async function shopWith(path: string, expected: number, url = ({ url }: TestRepository) => url) {
    const rates = await context.repository({ ...rating(100), 'test/expected.txt': `${expected}` });
    const shop = await context.repository({
      'src/postage.js': `module.exports = (kilos) => kilos * require('../${path}/rate.js')();\n`,
      'test/postage.test.js': TEST.replaceAll('PATH', path),
    });
    const base = await linking(shop, { [path]: rates.base }, declaring({ [path]: url(rates) }));
    const claim = async (links: Record<string, string>, files?: Files) =>
      shop.claim(await linking(shop, { [path]: rates.base, ...links }, files, base), { base });
    return { rates, shop, base, claim, bump: async (files: Files) => claim({ [path]: await rates.commit(files) }) };
  }

  it.each(['libs/rates', 'vendor/rates'])('judges a bump of %s by what changes in it', async (path) => {
    const failing = await shopWith(path, 300);
    await judges(await failing.bump(rating(150)), tests, 'verified', 'postage');
    await judges(await failing.bump({ 'test/expected.txt': '200' }), tests, 'rejected');
  });

  it('takes a bump for a chore only where the assigner says so and the tests pass', async () => {
    const path = 'libs/rates';
    const passing = await shopWith(path, 200);
    await judges(await passing.bump(rating(1)), tests, 'rejected', 'postage', { kind: 'chore' });
    const harmless = await passing.bump({ 'rate.js': 'module.exports = () => 50 * 2;\n' });
    await judges(harmless, tests, 'verified', '', { kind: 'chore' });
    await judges(harmless, tests, 'change_not_demonstrated', '', { kind: 'docs' });
    const gates = { modes: {}, waivers: [], scopes: [{ forbid: [`${path}/rate.js`] }] };
    await judges(harmless, tests, 'rejected', 'out_of_scope', { gates });
  });

  it('takes nested ones by relative addresses from a server, and from a clone when the server is gone', async () => {
    const [inner, outer, shop] = [
      await context.repository({ deep: 'deep\n' }),
      await context.repository({}),
      await context.repository({ a: '1' }),
    ];
    await inner.git('tag', 'v3');
    const middle = await linking(outer, { 'in ner': inner.base }, declaring({ 'in ner': beside(inner) }));
    const base = await linking(shop, { outer: middle }, declaring({ outer: beside(outer) }));
    const head = await linking(shop, { outer: middle }, { a: '2' }, base);
    await outer.git('branch', 'work', middle);
    const forge = await serveForge(context.folder);
    const url = new URL(beside(shop), `${forge.url}/a/`).href;
    const command = `cat 'outer/in ner/deep'; git status --short; git submodule -q update --init --recursive 2>/dev/null && git -C 'outer/in ner' describe --tags`;
    expect(await output(shop.claim(head, { base, url, setup: 'test -f outer/in*/deep' }), command)).toBe('deep\nv3\n');

    const clone = join(context.folder, 'recursive');
    await shop.git('clone', '--quiet', '--recurse-submodules', url, clone);
    forge.close();
    await git(['worktree', 'add', '--detach', `${clone}-linked`], { cwd: clone });
    for (const folder of [clone, `${clone}/.git`, `${clone}-linked`])
      expect(await output(shop.claim(head, { base, url: folder }), command)).toBe('deep\nv3\n');
  });

  it("holds a new address, never fetches from it, and keeps a server's repository from the worker's files", async () => {
    const { rates, shop, base, claim } = await shopWith('libs/rates', 200, beside);
    const [forge, makers] = [await serveForge(context.folder), await serveForge(context.folder)];
    const served = ({ commit, repository }: Claim) => ({
      commit,
      repository: { ...repository, url: `${forge.url}/${encodeURI(basename(shop.url))}` },
    });
    const elsewhere = `${makers.url}/${encodeURI(basename(rates.url))}`;
    const chore = { kind: 'chore' } as const;
    await judges(
      served(await claim({}, declaring({ 'libs/rates': elsewhere }))),
      tests,
      'tests_changed',
      elsewhere,
      chore,
    );
    await judges(
      served(await claim({}, { '.lfsconfig': `[lfs]\nurl = ${elsewhere}\n` })),
      tests,
      'tests_changed',
      '.lfsconfig',
      chore,
    );
    const added = served(
      await claim({ more: rates.base }, declaring({ 'libs/rates': beside(rates), more: elsewhere })),
    );
    await judges(added, tests, 'tests_changed', 'ran without more', chore);
    await judges(added, [step('ls more/rate.js')], 'inconclusive', 'Merge the change to .gitmodules first');
    await judges(served(await claim({ 'libs/rates': '7'.repeat(40) })), tests, 'inconclusive', 'Push that commit');
    expect(makers.requests).toEqual([]);

    for (const url of [rates.url, `file://${rates.url}`]) {
      const local = await linking(shop, { 'libs/rates': rates.base }, declaring({ 'libs/rates': url }), base);
      const head = await linking(shop, { 'libs/rates': rates.base }, { a: '1' }, local);
      await judges(served(shop.claim(head, { base: local })), tests, 'inconclusive', 'may send a verifier to');
    }
  });

  it('takes none from another project, by a server, a folder or a link, nor its LFS files', async () => {
    const [rates, shop] = [await context.repository({ a: 'theirs' }), await context.repository({})];
    const [forge, own] = [await serveForge(context.folder), await serveForge(context.folder)];
    const [served, url] = [
      `${forge.url}/${encodeURI(basename(rates.url))}`,
      `${own.url}/${encodeURI(basename(shop.url))}`,
    ];
    const bare = `${shop.url}-bare`;
    await shop.git('clone', '--quiet', '--bare', '.', bare);
    await symlink(rates.url, join(bare, 'link.git'));
    const on = async (base: string, url: string, others: string[]) => {
      const head = await linking(shop, {}, { b: '1' }, base);
      await shop.git('push', '--quiet', '--force', bare, `${head}:refs/heads/work`);
      return shop.claim(head, { base, url, fence: fenceOf([url], others) });
    };
    for (const [parent, address] of [
      [url, served],
      [bare, rates.url],
      [bare, './link'],
    ] as const) {
      const base = await linking(shop, { rates: rates.base }, declaring({ rates: address }));
      await judges(await on(base, parent, [served, rates.url]), tests, 'inconclusive', "another project's");
    }
    const large = await shop.commit({
      '.gitattributes': '*.bin filter=lfs\n',
      '.lfsconfig': `[lfs]\nurl = ${served}/info/lfs\n`,
      'a.bin': pointerTo('theirs'),
    });
    await judges(await on(large, url, [served]), tests, 'inconclusive', "another project's");
    expect(forge.requests).toEqual([]);

    const base = await linking(shop, { rates: rates.base }, declaring({ rates: rates.url }));
    const head = await linking(shop, { rates: rates.base }, { b: '1' }, base);
    await shop.git('push', '--quiet', '--force', bare, `${head}:refs/heads/work`);
    const fence = fenceOf([bare, rates.url], [rates.url]);
    expect(await output(shop.claim(head, { base, url: bare, fence }), 'cat rates/a')).toBe('theirs');
  });

  it('leaves out one that the base skips, and holds its bump', async () => {
    const [rates, shop] = [await context.repository({ a: '1' }), await context.repository({})];
    const base = await linking(shop, { extra: rates.base }, declaring({ extra: rates.url }, 'update = none\n'));
    const bump = shop.claim(await linking(shop, { extra: await rates.commit({ a: '2' }) }, {}, base), { base });
    await judges(bump, [step('true')], 'tests_changed', 'The change to extra was not run', { kind: 'chore' });
  });

  it('goes without one that nobody has or needs, and is inconclusive where one is needed', async () => {
    const { rates, shop: needing, claim } = await shopWith('libs/rates', 200);
    await removeTree(rates.url);
    await judges(await claim({}, { 'README.md': 'new' }), tests, 'inconclusive', 'git submodule update --init', {
      kind: 'docs',
    });
    const repository = {
      name: 'shop',
      url: needing.url,
      default_steps: [{ type: 'test' as const, command: 'node --test' }],
    };
    expect(await tryRepository({ repository }, context, signal, () => {})).toMatchObject({
      outcome: 'blocked',
      obstacles: [{ cause: 'checkout' }],
    });

    const shop = await context.repository({
      'hours.txt': '9',
      'src/shop.js': 'exports.open = () => 9;',
      'docs/build.js': "copy('docs/theme');",
      'check.sh': 'cat docs/the*/x || cat docs/"the"me/x',
    });
    const links = { 'docs/theme': rates.base };
    const base = await linking(shop, links, declaring({ 'docs/theme': rates.url }));
    const open = shop.claim(await linking(shop, links, { 'hours.txt': '8' }, base), { base });
    await judges(open, [step('grep -q 8 hours.txt')], 'verified', 'ran without docs/theme');
    await judges(open, [step('grep -q 7 hours.txt')], 'rejected', 'ran without docs/theme');
    await judges(open, [step('! grep -rq secret ./docs')], 'inconclusive', 'Step check needs docs/theme');
    await judges(open, [step('sh check.sh')], 'inconclusive', 'A step fails without docs/theme');
  });
});

describe('LFS files', () => {
  const [DIRTY, STILL, CLEAN] = ['ada,ssn-1\n', 'ada,ssn-2\n', 'ada\n'];
  const files = {
    '.gitattributes': '*.csv filter=lfs -text\n',
    'people.csv': pointerTo(DIRTY),
    fixture: pointerTo('none'),
  };
  const steps = [step('! grep -q ssn- people.csv')];
  const storing = ({ url }: TestRepository, content: string, bytes = content) =>
    writeInside(url, `.git/lfs/objects/${digestOf(content).replace(/^(..)(..)/, '$1/$2/$&')}`, { bytes });

  it("come from a local repository's store, and only if they are what their pointers say", async () => {
    const shop = await context.repository(files);
    const claim = async (content: string) => shop.claim(await shop.commit({ 'people.csv': pointerTo(content) }));
    for (const content of [DIRTY, STILL]) await storing(shop, content);
    await judges(await claim(STILL), steps, 'rejected');
    await storing(shop, CLEAN, 'bob\n');
    await judges(await claim(CLEAN), steps, 'inconclusive', 'pointer of people.csv');
    await storing(shop, CLEAN);
    await judges(await claim(CLEAN), steps, 'verified');
    expect(await output(await claim(CLEAN), 'git status --short; cat people.csv fixture')).toBe(CLEAN + files.fixture);
    await judges(
      shop.claim(await shop.commit({ '.gitattributes': '' })),
      [step('true')],
      'tests_changed,change_not_demonstrated',
      'bare LFS pointer',
    );

    const small = await testContext({ limits: { ...DEFAULT_LIMITS, diskBytes: 5 } });
    onTestFinished(small.close);
    await expect(small.mirrors.open(await claim(CLEAN), signal)).rejects.toThrow('disk limit');
  });

  it("come from the server with the operator's credentials, but for those that the base excludes", async () => {
    const shop = await context.repository({
      ...files,
      'huge.csv': pointerTo('huge'),
      '.lfsconfig': '[lfs]\nfetchexclude = huge.*\n',
    });
    const forge = await serveForge(context.folder, 'sesame');
    const HOME = await mkdtemp(join(context.folder, 'home'));
    await writeFile(
      join(HOME, '.gitconfig'),
      '[credential]\nhelper = "!echo username=builder; echo password=sesame; :"\n',
    );
    const worker = await testContext({ environment: { PATH: process.env.PATH, HOME } });
    onTestFinished(worker.close);
    const claim = shop.claim(await shop.commit({ a: '1' }), { url: `${forge.url}/${encodeURI(basename(shop.url))}` });
    forge.large.set(digestOf(DIRTY), DIRTY.repeat(2));
    await expect(output(claim, '', worker)).rejects.toThrow('git lfs push');
    forge.large.set(digestOf(DIRTY), DIRTY);
    expect(await output(claim, 'cat people.csv huge.csv', worker)).toBe(DIRTY + pointerTo('huge'));
  });
});

it('asks a server that is reached by SSH where its LFS files are', async () => {
  const shop = await context.repository({ '.gitattributes': 'a filter=lfs', a: pointerTo('large') });
  const forge = await serveForge(context.folder, 'sesame');
  forge.large.set(digestOf('large'), 'large');
  const link = JSON.stringify({
    href: `${forge.url}/shop.git/info/lfs`,
    header: { authorization: `Basic ${btoa('builder:sesame')}` },
  });
  const ssh = `f() { case $2 in git-lfs-authenticate*download) echo '${link}';; *) eval "$2";; esac; }; f`;
  const worker = await testContext({
    environment: { PATH: process.env.PATH, GIT_SSH_COMMAND: ssh, GIT_SSH_VARIANT: 'simple' },
  });
  onTestFinished(worker.close);
  const claim = shop.claim(await shop.commit({ b: '1' }), { url: `git@server.invalid:${shop.url}` });
  expect(await output(claim, 'cat a', worker)).toBe('large');
});

describe('an incomplete clone', () => {
  async function upstream() {
    const shop = await context.repository({ 'a/f': 'first\n', 'b/f': 'old\n' });
    const base = await shop.commit({ 'a/f': 'base\n', 'b/f': 'far\n' });
    const head = await shop.commit({ 'a/f': 'head\n' }, base);
    await shop.git('tag', '--message=Release', 'v1', shop.base);
    await shop.git('checkout', '--quiet', '-B', 'main', head);
    await shop.git('config', 'uploadpack.allowFilter', 'true');
    return { shop, base, head };
  }

  it.each(['blob:none', 'tree:0'])('with --filter=%s is completed from its remote, or says how', async (filter) => {
    const { shop, base, head } = await upstream();
    const command = 'cat a/f b/f; git describe --abbrev=0; git log --oneline | wc -l; git status --short';
    const claim = shop.claim(head, { base, url: await cloneOf(shop, `--filter=${filter}`, '--sparse') });
    expect(await output(claim, command)).toBe('head\nfar\nv1\n3\n');

    const url = await cloneOf(shop, `--filter=${filter}`, '--sparse');
    await git(['config', 'remote.origin.url', `${shop.url}-gone`], { cwd: url });
    const offline = shop.claim(head, { base, url });
    const { message } = await context.mirrors.open(offline, signal).then(
      () => new Error(),
      (error: Error) => error,
    );
    expect(message).toContain('is a partial clone that lacks files');
    await git(['config', 'remote.origin.url', shop.url], { cwd: url });
    execSync(message.replace(/.*with: /, ''), { cwd: url, stdio: 'pipe' });
    await removeTree(shop.url);
    expect(await output(offline, command)).toBe('head\nfar\nv1\n3\n');
  });

  it('serves more claims than it keeps packs, and the branches for the reconciler', async () => {
    const { shop } = await upstream();
    const url = await cloneOf(shop, '--filter=blob:none');
    const [plan, folder] = [await planMirror(url, 'sha1'), await mkdtemp(join(context.folder, 'mirror'))];
    await plan.create(folder);
    const mirror = plan.open(folder, process.env);
    for (let claim = 0; claim <= 50; claim++) {
      await git(['commit', '--allow-empty', '--message', `Claim ${claim}`], { cwd: url, env: authorship('test') });
      await mirror.fetch(['+refs/heads/*:refs/heads/*'], signal);
    }
    expect(await mirror.git(['rev-list', '--count', '--branches'])).toBe('54');
    expect(Number(/packs: (\d+)/.exec(await mirror.git(['count-objects', '-v']))?.[1])).toBeLessThan(10);
  });

  it('follows a branch', async () => {
    const { shop } = await upstream();
    await shop.git('branch', 'work', await shop.commit({ c: 'claim\n' }));
    const url = await cloneOf(shop, '--filter=blob:none', '--branch=main');
    const claim = shop.claim(await shop.git('rev-parse', 'work'), { url, base: undefined, follow: 'main' });
    expect(await output(claim, 'cat a/f c')).toBe('head\nclaim\n');
  });

  it.each([[[]], [['--filter=blob:none']]])(
    'that is shallow, with %j, gains its history when the clone does',
    async (flags) => {
      const { shop, base, head } = await upstream();
      const url = await cloneOf(shop, '--depth=2', ...flags);
      const command = 'git log --oneline | wc -l; git tag';
      expect(await output(shop.claim(head, { base, url }), command)).toBe('2\n');
      await judges(shop.claim(head, { url }), [step('true')], 'inconclusive', 'git fetch --unshallow');
      await git(['fetch', '--unshallow'], { cwd: url });
      expect(await output(shop.claim(head, { base, url }), command)).toBe('3\nv1\n');
    },
  );
});
