import type { DispatchedRepository, DispatchedStep } from '@countersign/contracts/run';
import { checkClaim } from '@countersign/verifier/check-claim';
import { useBench } from '@countersign/verifier/testing/bench';
import { step } from '@countersign/verifier/testing/context';
import { dispatchOf } from '@countersign/verifier/testing/dispatch';
import { jest } from '@countersign/verifier/testing/projects';
import type { TestRepository } from '@countersign/verifier/testing/repository';
import { expect, it, vi } from 'vitest';

vi.setConfig({ testTimeout: 240_000 });

const { context } = useBench();

/** How the first of the steps ends on a claim. */
const checking =
  (shop: TestRepository, settings: Partial<DispatchedRepository>, ...steps: DispatchedStep[]) =>
  async (commit: string, base = shop.base) => {
    const dispatch = dispatchOf(steps, shop.claim(commit, { ...settings, base }));
    return (await checkClaim(dispatch, context(), new AbortController().signal)).steps[0];
  };

it('lets a claim that fills every cache with lies sway none but those that build on it', async () => {
  const packages = '.venv/lib/python3.11/site-packages';
  const kept = [
    '~/.cache/go-build/00/entry',
    '~/.cache/countersign/jest/jest-transform-cache-0/entry',
    'target/debug/deps/libdep-0a.rlib',
    `${packages}/dep/__pycache__/dep.pyc`,
    '~/.notes/all',
  ];
  const dropped = ['target/debug/app', 'target/debug/deps/libapp-0b.rlib', '__pycache__/a.pyc', 'node_modules/heavy/a'];
  const shop = await context().repository({
    ...{ 'go.mod': '', 'Cargo.toml': '', 'package.json': '{}', 'a.py': '', 'word.txt': 'true\n' },
  });
  const setup = `mkdir -p ${packages}/dep ~/.cargo/registry/src/index/dep-1.0.0 node_modules/heavy; truncate -s 9M node_modules/heavy/file`;
  const fill = `mkdir -p target/debug/.fingerprint/{dep-0a,app-0b}; for file in ${[...kept, ...dropped].join(' ')}; do
    mkdir -p "\${file%/*}"; cat word.txt >>"$file"; echo $(uniq "$file"); done; touch ~/.notes/"$(cat word.txt)"; echo $(ls ~/.notes)`;
  const hidden = step('cat word.txt; echo hidden >>~/.notes/all', { name: 'secret', hidden: true });
  const check = checking(shop, { setup, caches: ['~/.notes'] }, step(fill), hidden);
  const found = (...words: string[]) =>
    [
      ...kept.map(() => words.join(' ')),
      ...dropped.map(() => words.at(-1)),
      ['all', ...words.sort()].join(' '),
      '',
    ].join('\n');
  const saying = (word: string, parent?: string) => shop.commit({ 'word.txt': `${word}\n` }, parent);

  const liar = await saying('lie');
  await check(liar);
  // The base's own tree comes back by way of the lie.
  await check(await saying('true', liar), liar);
  const next = await saying('next');
  expect((await check(next))?.log).toBe(found('true', 'next'));
  expect((await check(await saying('last', next), next))?.log).toBe(found('true', 'next', 'last'));
});

it('builds anew from a named cache, and goes without one that keeps a step from its sources', async () => {
  const Makefile = 'out/rate: out/a.o\n\tcp $< $@\nout/%.o: %.txt\n\tmkdir -p out; cp $< $@\n';
  const shop = await context().repository({ Makefile, 'a.txt': 'old\n' });
  // A set-up hands back the sources that it read as old as itself.
  const settings = { caches: ['out'], setup: 'touch -d "2 days ago" *' };
  const [changed, removed] = [await shop.commit({ 'a.txt': 'new\n' }), await shop.commit({ 'a.txt': null })];

  const making = checking(shop, settings, step('make -s && cat out/rate'));
  await making(await shop.commit({ 'a.txt': 'one\n' }));
  expect((await making(changed))?.log).toBe('new\n');
  expect((await making(removed))?.log).toContain('No rule to make target');

  const skipping = checking(shop, settings, step('[ -f out/rate ] || make -s; cat out/rate'));
  await skipping(await shop.commit({ 'a.txt': 'one\n' }));
  expect((await skipping(changed))?.log).toBe('new\n');
});

it('lets a step rename what the set-up installed', async () => {
  const shop = await context().repository({ 'a.txt': 'old\n' });
  const rename = `perl -e 'rename "node_modules", "moved" or die $!' && ls moved && cat a.txt`;
  const check = checking(shop, { setup: 'mkdir node_modules; truncate -s 9M node_modules/heavy' }, step(rename));
  expect((await check(await shop.commit({ 'a.txt': 'new\n' })))?.log).toBe('heavy\nnew\n');
});

it("keeps none of Jest's transforms that rest on another file of the project", async () => {
  const plugin = (word: string) => ({
    'plugin.js': `module.exports = () => ({ visitor: { StringLiteral({ node }) { if (node.value === 'WORD') node.value = '${word}'; } } });`,
  });
  const shop = await context().repository({
    'package.json': JSON.stringify({ babel: { plugins: ['./plugin.js'] } }),
    'word.test.js': `test('word', () => void process.stdout.write('WORD'));`,
    ...plugin('old'),
  });
  const check = checking(shop, { setup: jest.setup }, step('jest 2>/dev/null'));
  expect((await check(await shop.commit(plugin('new'))))?.log).toBe('new');
});
