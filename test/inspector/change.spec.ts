import { randomBytes } from 'node:crypto';
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { makeRepository } from '@countersign/verifier/testing/repository';
import type { Browser, Locator, Page } from 'playwright-core';
import { afterAll, afterEach, beforeAll, describe, expect, it } from 'vitest';
import { cli } from '../support/cli';
import { type TestActor, useStack } from '../support/stack';
import { launchBrowser, newTab } from './browser';
import { openShop } from './shop';

const stack = useStack({ services: ['verifier'], env: { COUNTERSIGN_GAP_SECONDS: '600' } });
let browser: Browser;
let page: Page;
let complaints: string[];
let lead: TestActor, builder: TestActor;

const TOKEN = `ghp_${randomBytes(18).toString('hex')}`;
const MARKUP = '<img src=x onerror=alert(1)> \u001b[2J\u001b[31m \u202e \u2028 \u200b \u{e0041} ⚠️ \rend';
const AS_TEXT = String.raw`<img src=x onerror=alert(1)> \u001b[2J\u001b[31m \u202e \u2028 \u200b \udb40\udc41 ⚠️ \u000dend`;

const countersign = (...args: string[]) => cli(args, { url: stack.url, token: lead.token });
const lineWith = (text: string, within: Locator | Page = page) =>
  within.locator('.changed-file .code-line', { hasText: text });
const boxOf = async (name: string) => (await page.getByRole('group', { name }).boundingBox())!;
async function open(task: string) {
  await page.goto(`/#/tasks/${task}`);
  await page.reload();
  await page.locator('[aria-label="The change"][aria-busy=false]').waitFor();
}

beforeAll(async () => {
  lead = await stack.actor('lead', ['assigner', 'verifier']);
  builder = await stack.actor('builder', ['worker'], { manager: 'lead' });
  const shop = await openShop(stack, lead, builder);
  async function struckTwice() {
    await shop.create('odd', 'Write the notes', {});
    await shop.claim('odd', { 'src/first.js': 'export const first = 1; // TODO: more\n' });
    await shop.claim('odd', {
      'src/keys.js': `export const key = '${TOKEN}';\n`,
      'odd\nname.txt': `${MARKUP}\n`,
    });
  }
  [browser] = await Promise.all([launchBrowser(), shop.held(), shop.large(), struckTwice()]);
  ({ page, complaints } = await newTab(browser, stack.url));
  await page.goto((await lead.call('create_sign_in_link', {})).url);
  await page.getByRole('navigation').waitFor();
});
afterEach(() => expect(complaints.splice(0)).toEqual([]));
afterAll(() => browser?.close());

describe('a held claim', () => {
  beforeAll(() => open('express-shipping'));

  it('starts with the old and the new test side by side, and how the old one fails', async () => {
    const test = page.getByRole('region', { name: 'A changed test' });
    expect(await test.locator('mark').allTextContents()).toEqual(['0', '1290']);
    expect(await test.textContent()).toMatch(/the old test fails[^]*1290 !== 0/);
    const [old, now] = [await boxOf('The old test'), await boxOf('The new test')];
    expect(now.y).toBe(old.y);
    expect(now.x).toBeGreaterThan(old.x + old.width);
    expect(await page.locator('.changed-file summary code').allTextContents()).toEqual([
      'test/shipping.test.js',
      'src/shipping.js',
    ]);
  });

  it('shows what the tests make of each changed line, with the gaps under their lines', async () => {
    const statusOf = (text: string) => lineWith(text).getByRole('img').getAttribute('aria-label');
    const noteUnder = (text: string) => lineWith(text).locator('+ [role=note]').textContent();
    expect(await statusOf('if (isFree)')).toBe('witnessed');
    expect(await statusOf('* 2;')).toBe('never run');
    expect(await noteUnder('* 2;')).toContain('No test reaches this line');
    expect(await statusOf('order.grams')).toBe('broken unnoticed');
    expect(await noteUnder('order.grams')).toMatch(/surviving mutant Every test still passes with/);
  });

  it('shows each criterion’s witnesses', async () => {
    expect(await page.getByRole('region', { name: 'Witnesses' }).getByRole('listitem').allTextContents()).toEqual([
      'Express is never freetest/shipping.test.js::express is paid for at the threshold',
      'A parcel over 20 kg costs doubleNo witness is tied to it.',
    ]);
  });

  it('is read by keyboard', async () => {
    const focused = () => page.locator(':focus').textContent();
    await page.getByRole('region', { name: 'A changed test' }).focus();
    await page.keyboard.press('j');
    expect(await focused()).toContain('test/shipping.test.js');
    await page.keyboard.press('Enter');
    await lineWith('at the threshold').waitFor({ state: 'detached' });
    await page.keyboard.type('jj');
    expect(await focused()).toContain('surviving mutant');
  });

  it('fits a phone, with the new test under the old', async () => {
    const usual = page.viewportSize()!;
    await page.setViewportSize({ width: 360, height: 740 });
    const [old, now] = [await boxOf('The old test'), await boxOf('The new test')];
    expect(now.y).toBeGreaterThan(old.y + old.height);
    expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(360);
    await page.setViewportSize(usual);
  });
});

it('shows a waiting claim’s change in the inbox, and moves no button when it arrives', async () => {
  let release = () => {};
  const released = new Promise<void>((resolve) => (release = resolve));
  await page.route('**/artifacts/*', (route) => released.then(() => route.continue()));
  await page.goto('/#/inbox');
  const card = page.getByRole('article').filter({ hasText: 'express-shipping' });
  const approve = card.getByRole('button', { name: 'Approve', exact: true });
  const before = await approve.boundingBox();
  release();
  await card.getByText('1290 !== 0').waitFor();
  expect(await approve.boundingBox()).toEqual(before);
  await page.unrouteAll({ behavior: 'wait' });
});

it('never shows one task’s change on the page of the next', async () => {
  await open('express-shipping');
  await page.route('**/artifacts/*', () => {});
  await page.goto('/#/tasks/postcodes');
  await page.getByRole('heading', { name: 'List the postcodes' }).waitFor();
  expect(await page.locator('.code-line').count()).toBe(0);
  await page.unrouteAll();
});

it('shows all 5,000 lines of a claim that awaits review', async () => {
  await open('postcodes');
  expect(await page.locator('.code-line.added').count()).toBe(5000);
  expect(await page.locator('.code-line').last().getAttribute('data-new')).toBe('5000');
});

it('shows a rejected claim’s text as text, without its secret, and an earlier claim’s change on demand', async () => {
  await open('odd');
  expect(await lineWith('onerror').textContent()).toBe(AS_TEXT);
  expect(await lineWith('const key').textContent()).toBe("export const key = '[REDACTED]';");
  expect(await lineWith('const key').locator('+ [role=note]').textContent()).toContain('secret found');
  const stored = await stack.sql.query('SELECT 1 FROM countersign.artifacts WHERE position($1::bytea IN content) > 0', [
    TOKEN,
  ]);
  expect(stored.rows).toEqual([]);

  await page.getByText('The change of attempt 1').click();
  expect(await lineWith('TODO: more').locator('+ [role=note]').textContent()).toContain('debt marker found');
});

it('stores no word of a lent file that a claim commits or quotes', async () => {
  const url = join(stack.folder, 'door');
  await mkdir(url);
  const { base, commit } = await makeRepository(url, { '.gitignore': 'door.key\n' });
  const claimed = await commit({ 'door.key': 'sesame-street\n', 'door.js': "say('sesame-street'); // TODO: knock\n" });
  await stack.admin.call('register_repository', { name: 'door', url, files: ['door.key'] });
  const { id: task_id } = await lead.call('create_task', {
    title: 'Open the door',
    acceptance_criteria: ['It opens'],
    repository: { name: 'door', base },
  });
  const { claims } = await builder.call('claim_done', { task_id, summary: 'Done.', commit: claimed, wait: 45 });
  const { text } = await lead.call('get_artifact', { task_id, digest: claims[0]!.result!.diff_digest! });
  expect(text).toContain("+say('[REDACTED]');");
  expect(text).not.toContain('sesame');
});

describe.concurrent('in a terminal', () => {
  it('gives the same with show --diff', async () => {
    const { stdout } = await countersign('show', 'express-shipping', '--diff');
    expect(stdout).toMatch(/15 - +assert.equal\(shippingFor\(order\), 0\); +│ +15 \+ .*1290\);\n[^]*> 1290 !== 0/);
    expect(stdout).toMatch(/1\. Express is never free\n +✓ .*express is paid for at the threshold/);
    expect(stdout).toMatch(/8 ✗ \+ +return RATES\[order.speed\] \* 2;\n +↳ never run: /);
  });

  it('keeps escapes as text, and a file’s name on one line', async () => {
    const { stdout } = await countersign('show', 'odd', '--diff');
    expect(stdout).toContain(`odd\\u000aname.txt (added, +1 −0)\n    1   + ${AS_TEXT}\n`);
  });

  it('shows an earlier claim, and refuses one that was never made', async () => {
    const [first, third] = await Promise.all(['1', '3'].map((claim) => countersign('show', 'odd', '--claim', claim)));
    expect(first!.stdout).toContain('+ export const first = 1;');
    expect(third!.stderr).toContain('odd has no claim 3: its latest is 2.');
  });

  it('starts each change in the inbox, and says how to get the rest', async () => {
    const { stdout } = await countersign('inbox');
    expect(stdout).toContain('> 1290 !== 0');
    expect(stdout).toMatch(/\+ 10001,Depot 0[^]*more lines: countersign show postcodes --diff --claim 1/);
    expect(stdout).not.toContain('15000,');
  });
});
