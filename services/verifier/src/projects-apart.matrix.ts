import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { checkClaim } from './check-claim';
import { step, type TestContext, testContext } from './testing/context';
import { dispatchOf } from './testing/dispatch';
import type { Claim } from './workspace/mirrors';

let context: TestContext;
beforeAll(async () => void (context = await testContext()));
afterAll(() => context.close());

const STEPS = [step('grep -q open hours.txt && mkdir -p cache && date +%N >> cache/log')];
const check = (project: string | undefined, claim: Claim) =>
  checkClaim(dispatchOf(STEPS, { ...claim, project }), context.of({ project }), new AbortController().signal);
const kept = (kind: string) => readdirSync(join(context.folder, 'data/workers/default.0', kind));

it('fetches, sets up, caches and runs the very same base anew for each project, and once for one', async () => {
  const shop = await context.repository({ 'hours.txt': 'open 8' });
  const claim = shop.claim(await shop.commit({ 'hours.txt': 'open 9' }), { setup: 'touch ready', caches: ['cache'] });
  async function keptAfter(project?: string) {
    expect((await check(project, claim)).outcome).toBe('passed');
    await Promise.all([context.chores.finish(), context.baseRuns.flush()]);
    return ['mirrors', 'histories', 'setups', 'caches', 'runs'].map((kind) => kept(kind).length);
  }

  const ofOne = await keptAfter();
  expect(ofOne).not.toContain(0);
  expect(await keptAfter('bank')).toEqual(ofOne.map((count) => 2 * count));
  expect(await keptAfter('shop')).toEqual(ofOne.map((count) => 3 * count));
  const [mirrors, histories, setups, , runs] = await keptAfter('bank');
  expect([mirrors, histories, setups, runs]).toEqual(ofOne.toSpliced(3, 1).map((count) => 3 * count));
});

it('finds no commit that only another project’s mirror still has, not even by that mirror’s path', async () => {
  const bank = await context.repository({ 'hours.txt': 'open 8' });
  const [before, claim] = [kept('mirrors'), bank.claim(await bank.commit({ 'hours.txt': 'open late' }))];
  expect((await check('bank', claim)).outcome).toBe('passed');
  const mirror = kept('mirrors').find((name) => !before.includes(name))!;
  await bank.git('checkout', '--quiet', 'main');
  await bank.git('reflog', 'expire', '--expire=now', '--all');
  await bank.git('prune', '--expire=now');

  expect((await check('bank', claim)).outcome).toBe('passed');
  expect((await check('shop', claim)).reason).toContain('is not a commit of');
  const url = join(context.folder, 'data/workers/default.0/mirrors', mirror);
  expect((await check('shop', bank.claim(claim.commit!, { url }))).reason).toContain('own data folder');
});
