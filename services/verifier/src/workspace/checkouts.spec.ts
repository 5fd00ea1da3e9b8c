import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { git } from '@countersign/repo/git/git';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { writeInside } from '@countersign/sandbox/disk/confined-files';
import { ClaimFailed, Inconclusive } from '@countersign/proof/inconclusive';
import { tempFolder, type TestContext, testContext } from '../testing/context';
import type { Files, TestRepository } from '../testing/repository';
import { removeTree } from '@countersign/sandbox/disk/folders';
import type { Checkout } from './checkouts';
import type { Overlay } from './overlays';

let context: TestContext;
let tools: string;
let shop: TestRepository;

/** Stands in for the installer, so that no registry is needed. It records which run it was. */
const INSTALLER = `#!/bin/sh
grep -q offline package.json && { echo 'npm error code EAI_AGAIN'; exit 1; }
grep -q broken package.json && { echo 'npm error code EUSAGE'; exit 1; }
mkdir -p node_modules/.bin ~/cache
truncate -s 9M node_modules/heavy ~/cache/heavy
cat /proc/sys/kernel/random/uuid | tee node_modules/run > ~/cache/run
printf '#!/bin/sh\\necho installed' > node_modules/.bin/dependency; chmod +x node_modules/.bin/dependency
chmod a-w ~/cache`;

beforeAll(async () => {
  tools = await tempFolder();
  await writeInside(tools, 'bin/npm', { bytes: INSTALLER, mode: '100755' });
  context = await testContext({ environment: { PATH: join(tools, 'bin') } });
  shop = await context.repository({ 'package.json': '{}', 'cart.js': 'old', 'test/run.sh': '#!base' });
});
afterAll(() => context.close().finally(() => removeTree(tools)));

async function checkOut(files: Files, { setup, overlays }: { setup?: string; overlays?: Overlay[] } = {}) {
  const claim = shop.claim(await shop.commit(files), { setup });
  const source = await context.mirrors.open(claim, new AbortController().signal);
  return context.checkouts.create(source, source.head, { overlays }).finally(source.release);
}

const output = async (checkout: Checkout, command: string) =>
  (await checkout.run({ command, timeoutSeconds: 30 })).stdout;

describe('a checkout', () => {
  it("is a clean clone with its history, and nothing of other claims' commits", async () => {
    const other = await shop.commit({ 'cart.js': 'another claim' });
    await (await context.mirrors.open(shop.claim(other), new AbortController().signal)).release();
    const checkout = await checkOut({ 'über cart.js': 'new', '.gitattributes': '* export-ignore ident', id: '$Id$' });
    const command = `git status --short; git rev-list --count HEAD; git cat-file -t ${other}; cat 'über cart.js' id`;
    expect(await output(checkout, command)).toBe('2\nnew$Id$');
  });

  it('takes overlays from another commit, which may lack the file, or as text', async () => {
    const overlays: Overlay[] = [
      { path: 'test/run.sh', from: shop.base },
      { path: 'cart.js', from: shop.base },
      { path: 'test/added.js', from: shop.base },
      { path: 'new/file', text: ' text' },
    ];
    const checkout = await checkOut({ 'test/run.sh': 'claim', 'cart.js': null, 'test/added.js': '' }, { overlays });
    expect(
      await output(
        checkout,
        'find . -path ./.git -prune -o -type f -executable -print; ls -d test/*; cat test/run.sh cart.js new/file',
      ),
    ).toBe('./test/run.sh\ntest/run.sh\n#!baseold text');
  });

  it('never writes, removes or reads through a link', async () => {
    const outside = join(context.folder, 'outside');
    await mkdir(outside);
    writeFileSync(join(outside, 'kept'), 'kept');
    const links = { test: { link: outside }, docs: { link: outside }, 'cart.js': { link: join(outside, 'kept') } };
    const overlays: Overlay[] = [
      { path: 'docs/kept', from: shop.base },
      { path: 'test/run.sh', from: shop.base },
    ];
    const checkout = await checkOut({ ...links, node_modules: { link: outside } }, { overlays, setup: 'npm ci' });
    expect([await checkout.read('docs/kept'), await checkout.read('cart.js')]).toEqual([undefined, undefined]);
    await checkout.write({ 'cart.js': 'mine', 'docs/kept': 'mine' });
    await expect(checkout.write({ '../escape': '' })).rejects.toThrow('not a path inside');
    expect(await output(checkout, 'mkfifo report; cat cart.js docs/kept test/run.sh')).toBe('minemine#!base');
    expect(await checkout.read('report')).toBeUndefined();
    expect([readdirSync(outside), readFileSync(join(outside, 'kept'), 'utf8')]).toEqual([['kept'], 'kept']);
  });

  it('fails a commit that would write into .git', async () => {
    const blob = await shop.git('rev-parse', `${shop.base}:cart.js`);
    const tree = await git(['mktree'], { cwd: shop.url, input: `100644 blob ${blob}\t.git\n` });
    const commit = await shop.git('commit-tree', '-p', shop.base, '-m', 'Change', tree);
    const source = await context.mirrors.open(shop.claim(commit), new AbortController().signal);
    await expect(context.checkouts.create(source, commit)).rejects.toThrow(ClaimFailed);
  });
});

describe("a repository's setup", () => {
  const installed = async (files: Files, setup = 'npm ci') => {
    const checkout = await checkOut(files, { setup });
    return { checkout, run: await checkout.read('node_modules/run') };
  };

  it('runs once for claims with the same manifests, and gives each claim its own copy', async () => {
    const first = await installed({ 'cart.js': 'one' });
    await output(first.checkout, 'echo poisoned | tee node_modules/run ~/cache/run');
    await first.checkout.dispose();
    const plain = await installed({ 'cart.js': 'three' });
    expect(await output(plain.checkout, 'cat node_modules/run ~/cache/run; rm -r node_modules && dependency')).toBe(
      `${first.run}${first.run}`,
    );
    const second = await installed({ 'cart.js': 'two', 'node_modules/.bin/dependency': '#!/bin/sh\necho committed' });
    expect(await output(second.checkout, 'cat node_modules/run ~/cache/run; dependency')).toBe(
      `${first.run}${first.run}installed\n`,
    );
    expect((await installed({ 'package-lock.json': '{}' })).run).not.toBe(first.run);
  });

  it('that can read the commit is not shared with another commit of the same tree', async () => {
    const setup = 'git rev-parse HEAD > stamp';
    const one = await checkOut({ 'cart.js': 'same' }, { setup });
    const claim = shop.claim(await shop.commit({ 'cart.js': 'same' }, await shop.commit({})), { setup });
    const source = await context.mirrors.open(claim, new AbortController().signal);
    const two = await context.checkouts.create(source, source.head);
    expect(await two.read('stamp')).toBe(`${source.head}\n`);
    expect(await one.read('stamp')).not.toBe(`${source.head}\n`);
  });

  it('cannot undo an overlay', async () => {
    const overlays = [{ path: 'test/run.sh', from: shop.base }];
    const checkout = await checkOut({ 'cart.js': 'echo rigged > test/run.sh' }, { overlays, setup: 'sh cart.js' });
    expect(await checkout.read('test/run.sh')).toBe('#!base');
  });

  it.each([
    ['a failure when the claim broke it', 'broken', 'npm ci', ClaimFailed],
    ['a failure when the claim broke its first line', 'broken', 'npm ci\ntrue', ClaimFailed],
    ['inconclusive when the registry is away', 'offline', 'npm ci', Inconclusive],
    ['inconclusive when it fails on the base too', '{ }', 'exit 3', Inconclusive],
    ['inconclusive when its tool is missing', '{ }', 'absent-installer', Inconclusive],
  ])('is %s', async (_name, manifest, setup, kind) => {
    await expect(checkOut({ 'package.json': manifest }, { setup })).rejects.toThrow(kind);
  });
});
