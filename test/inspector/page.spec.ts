import { tokenId } from '@countersign/contracts/token';
import type { Browser, Page } from 'playwright-core';
import { afterAll, afterEach, beforeAll, expect, it, onTestFinished } from 'vitest';
import { useStack, type TestActor } from '../support/stack';
import { launchBrowser, newTab } from './browser';
import { seedFleet } from './fleet';
import { loadHistory } from './history';

const stack = useStack();
let browser: Browser;
let page: Page;
let complaints: string[];
let lead: TestActor;
let builder: TestActor;

const PATIENT = { timeout: 30_000 };
const see = (text: string | RegExp, within = page) => within.getByText(text).first().waitFor();
const click = (name: string, within: Pick<Page, 'getByRole'> = page) =>
  within.getByRole('button', { name, exact: true }).first().click();
const column = (name: string) => page.locator(`.event .${name}`).allTextContents();
const statusOf = async (task_id: string) => (await lead.call('get_task', { task_id })).status;

beforeAll(async () => {
  await loadHistory(stack.databaseUrl, 60, 2);
  [browser] = await Promise.all([launchBrowser(), stack.start('verifier'), stack.start('reconciler')]);
  [{ lead, builder }, { page, complaints }] = await Promise.all([seedFleet(stack), newTab(browser, stack.url)]);
  await page.goto((await lead.call('create_sign_in_link', {})).url);
  await page.getByRole('navigation').waitFor();
});
afterEach(() => expect(complaints.splice(0)).toEqual([]));
afterAll(() => browser?.close());

it('opens on the overview, with the link gone from the address', async () => {
  expect(page.url()).toBe(`${stack.url}/#/`);
  const { rows } = await stack.sql.query(`SELECT count(*) FROM countersign.claims WHERE status = 'rejected'`);
  await see(`${rows[0].count} rejected,`);
  await see(/anchored to [1-9]/);
  await page.getByRole('row', { name: /gpu no worker 1 0 0/ }).waitFor();
  await page.getByRole('row', { name: /default 0 0 1/ }).waitFor();
  await page.getByRole('row', { name: /release-bot [\d.]+%/ }).waitFor();
});

it('searches and filters by keyboard, keeps it in the URL, and pages to older events', async () => {
  await page.keyboard.type('ge');
  await see('100 events shown');
  await click('Older events');
  await see('200 events shown');

  await page.keyboard.type('/task:refund-rounding -type:run.finished decimal');
  await page.keyboard.press('Enter');
  await see('1 event shown');
  expect(page.url()).toContain('not_type=run.finished&task_id=refund-rounding&text=decimal');
  await page.reload();
  await see('1 event shown');
  await page.keyboard.press('j');
  await page.keyboard.press('Enter');
  await see('"summary": "Switched the amount to a decimal type."');

  await click('Exclude actor api-builder');
  await see('No events match');
  await page.goBack();
  await page.locator('[data-row]').click();
  await page.locator('.event-detail a[href*="at="]').click();
  await see('and those before it');
  await see('"summary": "Switched the amount to a decimal type."');
});

it('narrows the time range to what is dragged over', async () => {
  await page.goto('/#/events?type=task.created');
  await see('67 events shown');
  await page.locator('.panel > header', { hasText: /^Volume67 events/ }).waitFor();
  const { x, y, width } = (await page.locator('.u-over').boundingBox())!;
  await page.mouse.move(x + width * 0.2, y + 20);
  await page.mouse.down();
  await page.mouse.move(x + width * 0.5, y + 20, { steps: 3 });
  await page.mouse.up();
  await page.waitForURL(/from=/);
  const range = Object.fromEntries(new URLSearchParams(page.url().split('?')[1]));
  const { events } = await lead.call('search_events', { ...range, type: ['task.created'] });
  expect(events.length).toBeGreaterThan(5);
  await expect.poll(() => column('subject'), PATIENT).toEqual(events.map(({ subject }) => subject));

  await page.getByRole('button', { name: /^Time range/ }).click();
  await click('All time');
  await see('67 events shown');
});

it('tails new events, says when it is paused, and then catches up', async () => {
  const create = (id: string) => lead.call('create_task', { id, title: 'Tailed', acceptance_criteria: ['Done'] });
  await page.goto('/#/events?text=tailed&live=1');
  await see('No events match');
  await create('first');
  await page.locator('[data-row]').click();
  await see('Paused while a row is open');
  await create('second');
  await click('Resume');
  await expect.poll(() => column('subject'), PATIENT).toEqual(['second', 'first']);
});

it('leads an attempt with the failing step, and shows logs, refusals, dependencies and lineage', async () => {
  await page.goto('/#/tasks?status=escalated');
  await page.getByRole('link', { name: 'Round partial refunds' }).click();
  await see('Refused at the gate');
  const step = page.locator('.timeline .check').first();
  expect(await step.textContent()).toMatch(/^failedrefund-amount.*Expected.*3\.33Actual.*3\.3333/);
  await step.getByText('Log').click();
  await step.getByText('"currency": "EUR"').waitFor();
  await page.getByRole('link', { name: 'refund-emails' }).click();
  await see('not verified');
  await page.goto('/#/tasks/status-page');
  await page.getByLabel('Lineage').getByRole('link', { name: 'status-page-2' }).waitFor();
  await page.goto('/#/tasks/nowhere');
  await page.getByRole('alert').getByText('nowhere').waitFor();
});

it('shows an agent’s markup as text in every view', async () => {
  const markup = '<img src=x onerror=alert(1)><b>bold</b>';
  await lead.call('create_task', { id: 'markup', title: markup, acceptance_criteria: [markup] });
  await builder.call('claim_done', { task_id: 'markup', summary: `${markup}\u202e` });
  for (const path of ['/tasks', '/events', '/tasks/markup', '/inbox']) {
    await page.goto(`/#${path}`);
    await see(path === '/tasks' ? markup : `${markup}\\u202e`);
    expect(await page.locator('main img').count()).toBe(0);
  }
  expect((await fetch(stack.url)).headers.get('content-security-policy')).toContain("default-src 'none'");
});

it('approves only with each disclosure acknowledged, and rejects only with notes', async () => {
  await page.goto('/#/inbox');
  const [approval, review] = ['pricing-demo', 'runbook'].map((hasText) =>
    page.getByRole('article').filter({ hasText }),
  );
  await click('Approve', approval);
  await see('acknowledge each disclosure');
  await approval!.getByRole('checkbox').check();
  await click('Approve', approval);
  await see('pricing-demo is approved');
  await click('Reject', review);
  await see('must name the gap');
  await review!.getByLabel('Notes').fill('The way back is missing.');
  await click('Reject', review);
  await see('You rejected claim 1');
  expect([await statusOf('pricing-demo'), await statusOf('runbook')]).toEqual(['verified', 'in_progress']);

  await page.goto('/#/tasks/pricing-demo');
  await see('checked the work against the request itself');
});

it('takes a manager on a phone from a webhook’s link through the sign-in to resuming the task', async () => {
  const { page: phone } = await newTab(browser, stack.url, {
    viewport: { width: 360, height: 740 },
    colorScheme: 'dark',
  });
  onTestFinished(() => phone.close());
  const { token } = await stack.admin.call('issue_token', { name: 'lead' });
  const [notice] = (await lead.call('get_task', { task_id: 'refund-rounding' })).open_notices!;
  await phone.goto(`/#/inbox?notice=${encodeURIComponent(notice!)}`);
  await phone.getByLabel('Token or link').fill('cst_wrong');
  await click('Sign in', phone);
  await see('The token is unknown', phone);
  await phone.getByLabel('Token or link').fill(token!);
  await click('Sign in', phone);
  await phone.getByLabel('Guidance').fill('Round in the ledger, not in the view.');
  await click('Resume', phone);
  await see('is resumed', phone);
  expect(await statusOf('refund-rounding')).toBe('in_progress');

  for (const [path, text] of Object.entries({
    '/': 'release-bot',
    '/events': 'task.resumed',
    '/tasks/refund-rounding': 'Attempt 3',
  })) {
    await phone.goto(`/#${path}`);
    await see(text, phone);
    expect(await phone.evaluate('document.documentElement.scrollWidth'), path).toBe(360);
  }
  await stack.admin.call('revoke_token', { token_id: tokenId(token!) });
  await phone.goto('/#/tasks');
  await see('The token behind this session was revoked', phone);
});

it('says when the server cannot be reached, and recovers', async () => {
  await page.context().setOffline(true);
  await page.evaluate(`location.hash = '/events?text=runbook'`);
  await see('Countersign does not answer');
  await page.context().setOffline(false);
  await click('Try again');
  await see('The way back is missing.');
});
