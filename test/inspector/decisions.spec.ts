import type { Disclosure } from '@countersign/contracts/disclosure';
import type { Browser, Locator, Page } from 'playwright-core';
import { afterAll, afterEach, beforeAll, expect, it, onTestFinished } from 'vitest';
import { assign, asService, claim, strike } from '../escalation/scenes';
import { type TestActor, useStack } from '../support/stack';
import { launchBrowser, newTab } from './browser';

// No verifier or escalation service runs here: the tests report the runs and open the notices themselves.
const stack = useStack();
const repository = { name: 'shop', base: 'b'.repeat(40) };
const commit = 'c'.repeat(40);
const PATIENT = { timeout: 30_000 };
let browser: Browser;
let page: Page;
let complaints: string[];
let admin: TestActor, builder: TestActor;

const see = (text: string | RegExp, within: Page | Locator = page) => within.getByText(text).first().waitFor();
const button = (name: string, within: Page | Locator = page) => within.getByRole('button', { name, exact: true });
const card = (id: string) => page.getByRole('article').filter({ hasText: `${id} · ` });
const task = (task_id: string) => admin.call('get_task', { task_id });
const refresh = () => page.clock.fastForward(5000);
/** Where each button of each card is, whatever the page's scroll position. */
const places = () =>
  page.evaluate(`[...document.querySelectorAll('article button')].map((each) => {
    const { x, y } = each.getBoundingClientRect();
    return [each.textContent, x, Math.round(y + scrollY)];
  })`);

/** Does something that the page cannot learn of until its next decision has been answered. */
async function behindItsBack(change: () => Promise<unknown>) {
  await page.route('**/v1/inbox*', () => {});
  onTestFinished(() => page.unrouteAll());
  await change();
}

async function inReview(id: string) {
  await claim(builder, await assign(admin, builder, { id }));
}

async function escalated(id: string) {
  await strike(builder, admin, await assign(admin, builder, { id }));
}

async function report(id: string, run: number, disclosure: Disclosure) {
  const pool = await asService(stack, 'verifier-default');
  const steps = [{ name: 'check', status: 'passed' as const }];
  await pool.report(id, 1, { run, outcome: 'passed', steps, disclosures: [disclosure] });
}

async function held(id: string, disclosure: Disclosure) {
  const verification_steps = [{ type: 'command' as const, name: 'check', command: 'make check' }];
  await assign(admin, builder, { id, repository, verification_steps });
  await builder.call('claim_done', { task_id: id, summary: 'Done.', commit });
  await report(id, 1, disclosure);
}

beforeAll(async () => {
  admin = stack.admin;
  [browser, builder] = await Promise.all([
    launchBrowser(),
    stack.actor('builder', ['worker']),
    stack.actor('other-builder', ['worker']),
    admin.call('register_repository', { name: 'shop', url: '/shop' }),
  ]);
  ({ page, complaints } = await newTab(browser, stack.url, { timezoneId: 'Asia/Tokyo' }));
  await page.clock.install();
  await page.goto((await admin.call('create_sign_in_link', {})).url);
  await page.getByRole('navigation').waitFor();
});
afterEach(() => expect(complaints.splice(0)).toEqual([]));
afterAll(() => browser?.close());

it('gives one verdict for a double click, and moves no card when the inbox changes', async () => {
  for (const id of ['first', 'second', 'third']) await inReview(id);
  await page.goto('/#/inbox');
  await card('third').waitFor();
  const before = await places();

  await button('Verify', card('first')).dblclick();
  await see('You passed claim 1 of first.');
  await button('Reject', card('third')).click();
  await see('must name the gap');
  await admin.call('verify', { task_id: 'second', verdict: 'rejected', notes: 'No.' });
  await Promise.all([claim(builder, 'second'), escalated('urgent')]);
  await refresh();
  await see('This has moved on', card('second'));
  await button('Show 2 new').waitFor();
  expect(await places()).toEqual(before);

  await button('Verify', card('second')).click({ force: true });
  // As when the first half of a double click was on a link in another view.
  await button('Verify', card('third')).dispatchEvent('click', { detail: 2 });
  await button('Show 2 new').click();
  await card('urgent').waitFor();
  expect(await card('first').count()).toBe(0);
  const types = async (id: string) => (await task(id)).history.map(({ type }) => type).slice(2);
  expect(await Promise.all(['first', 'second', 'third'].map(types))).toEqual([
    ['claim.verified'],
    ['claim.rejected', 'claim.submitted'],
    [],
  ]);
});

it.each([360, 720, 1360])('moves no card when an alarm comes up, at a width of %i', async (width) => {
  const usual = page.viewportSize()!;
  onTestFinished(async () => {
    await page.unrouteAll();
    await page.setViewportSize(usual);
  });
  await page.setViewportSize({ width, height: 740 });
  await page.reload();
  await card('urgent').waitFor();
  const layout = async () => [
    (await page.getByRole('banner').boundingBox())!.height,
    await page.evaluate('document.documentElement.scrollWidth'),
    await places(),
  ];
  const before = await layout();

  const pool = { pool: 'a-pool-with-a-long-name'.repeat(2), alive: false, queued: 12, running: 0, workers: 0 };
  await page.route('**/v1/pools', (route) => route.fulfill({ json: { pools: [pool], runs: [] } }));
  await refresh();
  await see('12 claims waiting');
  expect(await layout()).toEqual(before);

  await page.route('**/v1/**', (route) => route.abort());
  await refresh();
  await see('No answer from the server');
  expect(await layout()).toEqual(before);
});

it('refuses a resolution of an earlier escalation, keeps the notes, and resumes with the chosen assignee', async () => {
  await escalated('twice');
  await page.goto('/#/tasks/twice');
  await page.getByLabel('Guidance').fill('Write the header first.');
  await behindItsBack(async () => {
    await admin.call('resolve_escalation', { task_id: 'twice', action: 'resume', guidance: 'Read the notes.' });
    await strike(builder, admin, 'twice');
  });
  for (const name of ['Resume', 'Cancel the task']) {
    await Promise.all([page.waitForResponse('**/resolution'), button(name).click()]);
    await see('is not the open escalation of twice');
  }
  expect(await task('twice')).toMatchObject({ status: 'escalated', strikes: 6 });

  await page.unrouteAll();
  await page.goto('/#/inbox');
  await see('Read the notes.', card('twice'));
  expect(await card('twice').getByLabel('Guidance').inputValue()).toBe('Write the header first.');
  await card('twice').getByLabel('New assignee').selectOption('other-builder');
  await button('Resume', card('twice')).click();
  await see('twice is reassigned to other-builder');
  await card('twice').getByRole('link').click();
  await see('The manager’s guidance: Write the header first.');
  expect(await task('twice')).toMatchObject({ status: 'assigned', assignee: 'other-builder' });
});

it('opens the escalation from its task, whatever notice came later, in local time, and says why it was cancelled', async () => {
  await escalated('late');
  const service = await asService(stack, 'escalation');
  const detail = 'It was due at 2027-01-01T20:00:00.000Z, and is not verified.';
  await service.call('open_notice', { kind: 'deadline', task_id: 'late', occasion: '', detail });
  await page.goto('/#/events?task_id=late');
  await see('It was due at 2027-01-02 05:00:00, and', page.locator('.gist'));
  await page.goto('/#/tasks/late');
  await see('It was due at 2027-01-02 05:00:00, and');
  await page.getByRole('link', { name: 'Open in the inbox' }).click();
  await see('Strike 3');

  await page.getByLabel('Guidance').fill('x'.repeat(20_000));
  await button('Cancel the task').click();
  await see('The guidance must have at most 16384 characters.');
  await page.getByLabel('Guidance').fill('The export is being retired.');
  await button('Cancel the task').click();
  await see('late is cancelled.');
  await page.goBack();
  await see('Cancelled by admin. The export is being retired.');
});

it('reassigns a blocked task and cancels a late one from their notices, unless they have moved on', async () => {
  const service = await asService(stack, 'escalation');
  const task_id = await assign(admin, builder, { id: 'stuck' });
  await builder.call('block_task', { task_id, reason: 'No access.' });
  const occasion = (await task(task_id)).status_since;
  await service.call('open_notice', { kind: 'blocked', task_id, occasion, detail: 'It is blocked.' });
  await page.goto('/#/tasks/stuck');
  await page.getByLabel('New assignee').selectOption('other-builder');
  await button('Reassign').click();
  await see('stuck is reassigned to other-builder.');

  await service.call('open_notice', { kind: 'deadline', task_id, occasion: '', detail: 'It is late.' });
  await refresh();
  await button('Show what waits for you').click();
  await page.getByLabel('The reason to cancel').fill('Too late.');
  await behindItsBack(() => admin.call('start_task', { task_id }));
  await button('Cancel the task').click();
  await see('stuck has moved on since you read it, and is in_progress.');
  await page.unrouteAll();
  await page.reload();
  await button('Cancel the task').click();
  await see('Cancelled by admin. Too late.');
});

it('gives the time of the reconciler’s find in local time, and leaves a file’s name alone', async () => {
  const task_id = await assign(admin, builder, { id: 'found' });
  await builder.call('block_task', { task_id, reason: 'No access.' });
  const found = 'the artifact 2027-01-01T00:00:00Z.csv, written at 2027-01-01T20:00:00.000Z';
  await (await asService(stack, 'reconciler')).call('file_claim', { task_id, found });
  const local = 'the artifact 2027-01-01T00:00:00Z.csv, written at 2027-01-02 05:00:00.';
  await page.goto('/#/inbox');
  await see(local, card('found'));
  await card('found').getByRole('link').click();
  await see('Attempts');
  await see(local);
});

it('approves from a webhook’s link, and makes that stand', async () => {
  await held('snapshot', { code: 'tests_changed', detail: 'A snapshot was rewritten.', paths: ['a.snap'] });
  const service = await asService(stack, 'escalation');
  const occasion = (await task('snapshot')).status_since;
  await service.call('open_notice', { kind: 'approval', task_id: 'snapshot', occasion, detail: 'It has waited.' });
  await page.goto('/#/inbox');
  await card('snapshot').first().waitFor();
  expect(await card('snapshot').count()).toBe(1);

  await page.goto(`/#/inbox?notice=${(await task('snapshot')).open_notices![0]}`);
  await see('See your whole inbox');
  await button('Acknowledge').click();
  await see('climbs no further');
  await page.getByLabel('A snapshot was rewritten.').check();
  await page.getByLabel(/Make this stand, to let every later claim.*a\.snap/).check();
  await button('Approve').click();
  await see('snapshot is approved and verified. That stands');
  expect((await admin.call('list_repositories', {})).repositories[0]!.precedents).toMatchObject([
    { type: 'accept', code: 'tests_changed', value: 'a.snap' },
  ]);
});

it('approves from the task’s page, but not what a later run of the same claim disclosed', async () => {
  await held('rerun', { code: 'flaky', detail: 'One test is flaky.' });
  await page.goto('/#/tasks/rerun');
  await page.getByLabel('One test is flaky.').check();
  await page.getByLabel('Notes').fill('I know that one.');
  await behindItsBack(async () => {
    await admin.call('grant_waiver', { task_id: 'rerun', code: 'warnings_found', reason: 'Known.' });
    await report('rerun', 2, { code: 'flaky', detail: 'Every test is flaky.' });
  });
  await button('Approve').click();
  await see('Run 1 is not the latest check of claim 1');

  await page.unrouteAll();
  await page.reload();
  expect(await page.getByLabel('Every test is flaky.').isChecked()).toBe(false);
  await page.getByLabel('Every test is flaky.').check();
  await button('Approve').click();
  await see('rerun is approved');
  expect((await task('rerun')).claims[0]!.approval).toMatchObject({ notes: 'I know that one.' });
});

it('switches off a decided card on a full page, pages to any review, and comes Back to the same place and notes', async () => {
  const ids = Array.from({ length: 54 }, (_, index) => `review-${index}`);
  await inReview('decided');
  await Promise.all(ids.map(inReview));
  await inReview('last');
  await page.goto('/#/inbox');
  await page.getByRole('link', { name: 'Next page' }).waitFor();
  await admin.call('verify', { task_id: 'decided', verdict: 'verified' });
  await refresh();
  await see('This has moved on', card('decided'));
  expect(await button('Verify', card('decided')).getAttribute('aria-disabled')).toBe('true');
  expect(await page.getByText('This has moved on').count()).toBe(1);

  await page.getByRole('link', { name: 'Next page' }).click();
  await card('last').getByLabel('Notes').fill('Half read.');
  await card('last').getByRole('link').scrollIntoViewIfNeeded();
  const position = await page.evaluate('scrollY');
  expect(position).toBeGreaterThan(500);

  await card('last').getByRole('link').click();
  await see('Attempt 1, by builder, waits for your review');
  expect(await page.evaluate('scrollY')).toBe(0);
  await page.goBack();
  expect(await card('last').getByLabel('Notes').inputValue()).toBe('Half read.');
  await expect.poll(() => page.evaluate('scrollY'), PATIENT).toBe(position);
  await button('Verify', card('last')).click();
  await see('You passed claim 1 of last.');
});

it('says why a session has ended, and has the notes after the next sign-in', async () => {
  await inReview('interrupted');
  await page.goto('/#/tasks/interrupted');
  await page.getByLabel('Notes').fill('Nearly through.');
  await stack.sql.query('UPDATE countersign.sessions SET expires_at = now()');
  await refresh();
  await see('its seven days are over');
  await page.getByLabel('Token or link').fill(admin.token);
  await button('Sign in').click();
  expect(await page.getByLabel('Notes').inputValue()).toBe('Nearly through.');
});
