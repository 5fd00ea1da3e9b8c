import type { Browser, Page } from 'playwright-core';
import { afterAll, afterEach, beforeAll, expect, it, onTestFinished } from 'vitest';
import { assign, claim, strike } from '../escalation/scenes';
import { cli } from '../support/cli';
import { type RunningService, type TestActor, useStack } from '../support/stack';
import { launchBrowser, newTab } from './browser';
import { loadHistory } from './history';

const stack = useStack();
let browser: Browser;
let page: Page;
let complaints: string[];
let worker: RunningService;
let lead: TestActor;
let alice: TestActor;

const PATIENT = { timeout: 30_000, interval: 25 };
const COMMIT = 'c0ffee12'.repeat(5);
const MARKUP = '<img src=x onerror=alert(1)>';
const LEFTOVER = [{ kind: 'build', text: 'a.c:1:1: warning: unused' }];

const see = (text: string | RegExp) => page.getByText(text).first().waitFor();
const click = (name: string) => page.getByRole('button', { name, exact: true }).first().click();
const texts = (selector: string) => expect.poll(() => page.locator(selector).allTextContents(), PATIENT);
const refuse = (task_id: string, commit?: string) =>
  expect(alice.call('claim_done', { task_id, summary: 'Done.', commit, evidence: LEFTOVER })).rejects.toThrow(
    'refused',
  );

async function search(path: string, typed: string) {
  await page.goto(`/#${path}`);
  const box = page.getByRole('searchbox', { name: path === '/tasks' ? 'Find a task' : 'Search events' });
  await box.fill(typed);
  await box.press('Enter');
}

beforeAll(async () => {
  await loadHistory(stack.databaseUrl, 60, 2);
  [browser, worker, lead, alice] = await Promise.all([
    launchBrowser(),
    stack.start('verifier'),
    stack.actor('lead', ['assigner', 'verifier']),
    stack.actor('alice', ['worker']),
  ]);
  // This claim runs for as long as the tests do.
  const verification_steps = [{ type: 'command', name: 'soak', command: 'sleep 600' }];
  await claim(alice, await assign(lead, alice, { id: 'soak', title: 'Soak the cache', verification_steps }));

  const task = (key: string, title: string, ...depends_on: string[]) => ({
    key,
    title,
    depends_on,
    acceptance_criteria: ['Done'],
    assignee: 'alice',
  });
  const tasks = [
    task('schema', 'Add the refunds table'),
    task('api', `Serve refunds ${MARKUP}`, 'schema'),
    task('ship', 'Ship it', 'api', 'schema'),
  ];
  await lead.call('apply_plan', { name: 'refunds', tasks });
  for (let count = 0; count < 7; count++) await refuse('refunds-schema', 'a'.repeat(40));
  await strike(alice, lead, 'refunds-schema', 1);
  await refuse('refunds-schema', COMMIT);
  await alice.call('claim_done', { task_id: 'refunds-schema', summary: 'It is there.', commit: COMMIT });
  await expect(alice.call('verify', { task_id: 'refunds-schema', verdict: 'verified' })).rejects.toThrow();
  await lead.call('verify', { task_id: 'refunds-schema', verdict: 'verified' });
  await lead.call('cancel_task', { task_id: 'refunds-ship' });
  await assign(lead, alice, {
    id: 'ship-2',
    title: 'Ship it',
    supersedes: 'refunds-ship',
    depends_on: ['refunds-api'],
  });

  ({ page, complaints } = await newTab(browser, stack.url));
  await page.clock.install();
  await page.goto((await lead.call('create_sign_in_link', {})).url);
  await page.getByRole('navigation').waitFor();
});
afterEach(() => expect(complaints.splice(0)).toEqual([]));
afterAll(() => browser?.close());

it('gives a tile, its rows and the report the same figures', async () => {
  const { stdout } = await cli(['report', '--days', '7'], { url: stack.url, token: lead.token });
  const [, caught, claims, share] = /caught: (\d+) of (\d+) claims \((.+?)\)/.exec(stdout)!;
  const [, firstPass] = /First-pass rate: (\S+)/.exec(stdout)!;
  const [, median] = /pool +\d+ +(\S+ \S+)/.exec(stdout)!;
  await page.goto('/#/?last=7d');
  await see(`of ${claims} claims`);
  expect((await page.locator('.stat strong').allTextContents()).slice(1, 4)).toEqual([share, firstPass, median]);
  await page.locator('.stat', { hasText: 'False' }).click();
  await see(`${caught} events shown`);
  await page.locator('.panel > header', { hasText: `Volume${caught} events` }).waitFor();
});

it('ranks the least reliable agent first, refusals counted, and sorts by any column', async () => {
  await page.goto('/#/');
  const agents = '[aria-label=Agents]';
  await texts(`${agents} tbody tr:first-child td`).toEqual(['alice', '81.8%', '11', '8', '1', '0.0%']);
  await click('Agent');
  await click('Agent');
  await texts(`${agents} [aria-sort=descending], ${agents} tr:first-child [data-row]`).toEqual([
    'Agent',
    'web-builder',
  ]);
  await page.getByRole('row', { name: 'alice' }).getByRole('link', { name: '8', exact: true }).click();
  await see('8 events shown');
});

it('sorts all of a long table, and shows more than its first rows on request', async () => {
  onTestFinished(() => page.unrouteAll());
  const counts = await lead.call('count_verdicts', {});
  const claimants = Array.from({ length: 30 }, (_, at) => ({ ...counts.claimants[0]!, name: `agent-${10 + at}` }));
  const names = claimants.map(({ name }) => name).reverse();
  await page.route('**/v1/verdicts/counts*', (route) => route.fulfill({ json: { ...counts, claimants } }));
  await page.goto('/#/?agents=-name');
  await texts('[aria-label=Agents] [data-row]').toEqual(names.slice(0, 25));
  await click('Show all 30');
  await texts('[aria-label=Agents] [data-row]').toEqual(names);
});

it('finds an agent’s rejections, and all that became of a commit', async () => {
  await search('/events', 'actor:alice type:claim.rejected');
  await texts('.event :is(.actor, .claimant, .gist)').toEqual(['lead', 'alice', 'No header.']);
  await see('claimant = alice');
  await search('/events', `${COMMIT.slice(0, 7)} -type:run.finished`);
  await texts('.event .type').toEqual(['claim.verified', 'command.refused', 'claim.submitted', 'claim.refused']);
});

it('says that a filter names nothing, and corrects it', async () => {
  await search('/events', 'claimant:alcie type:claim.rejected');
  await see('There is no actor “alcie”.');
  await click('Use alice');
  await see('1 event shown');
  await search('/tasks', 'owner:alice');
  await see('“owner:” is no filter');
});

it('finds tasks by words, assignee, plan and commit', async () => {
  await search('/tasks', 'REFUNDS table');
  await texts('td .title').toEqual(['Add the refunds table']);
  await search('/tasks', COMMIT);
  await texts('td .mono').toEqual(['refunds-schema']);
  await search('/tasks', 'alice');
  await page.getByRole('link', { name: 'tasks whose assignee is alice' }).click();
  await texts('td .mono').toHaveLength(5);
  await page.getByLabel('plan', { exact: true }).fill('refunds');
  await page.keyboard.press('Enter');
  await texts('td .mono').toEqual(['refunds-ship', 'refunds-api', 'refunds-schema']);
});

it('draws a plan with its progress and successors, and names a task’s dependencies', async () => {
  await page.goto('/#/plans');
  await see('1 of 3 verified');
  await page.getByRole('link', { name: 'refunds' }).click();
  await texts('.graph .node > bdi').toEqual(['Add the refunds table', `Serve refunds ${MARKUP}`, 'Ship it']);
  await texts('.graph .badge').toEqual(['verified', 'ready', 'waiting']);
  expect(await page.locator('.graph path').count()).toBe(2);
  await page.getByRole('link', { name: 'Ship it', exact: false }).last().click();
  await texts('.relative').toEqual([`Serve refunds ${MARKUP}refunds-api · not verifiedassigned`]);
  expect(page.url()).toContain('/tasks/ship-2');
});

it('catches up with every event that arrived while a row was open, or says that there were too many', async () => {
  async function arrive(name: string, count: number) {
    await page.locator('[data-row]').first().click();
    await see('Paused while');
    const tasks = Array.from({ length: count }, (_, key) => ({
      key: `${key}`,
      title: 'Ship',
      acceptance_criteria: ['Done'],
    }));
    await lead.call('apply_plan', { name, tasks });
    await click('Resume');
    await page.clock.runFor(1000);
  }
  await page.goto('/#/events?type=task.created&text=ship&live=1');
  await see('2 events shown');
  await arrive('burst', 160);
  await see('162 events shown');
  await arrive('flood', 501);
  await see('More than 500 events arrived');
});

it('shows a running claim’s step, and then that its only worker is dead', async () => {
  await page.goto('/#/tasks?status=claimed');
  await see(/running soak.* for \d+ s/);
  await page.goto('/#/');
  await page
    .getByLabel('Running now')
    .getByText(/running soak/)
    .waitFor();
  expect(await page.locator('.alarm').count()).toBe(0);

  process.kill(worker.pid, 'SIGKILL');
  await worker.exited;
  await stack.sql.query(`UPDATE countersign.progress SET time = time - interval '10 s'`);
  const pools = async () => (await lead.call('list_pools', {})).pools;
  await expect.poll(pools, PATIENT).toMatchObject([{ alive: false, queued: 1, running: 0 }]);
  await click('Refresh');
  await texts('header .alarm').toEqual(['No worker in default: 1 claim waiting']);
  expect(await page.getByLabel('Running now').count()).toBe(0);
  await lead.call('cancel_task', { task_id: 'soak' });
  expect(await pools()).toMatchObject([{ alive: false, queued: 0 }]);
});

it('says at the top that a frozen server is silent, until it answers again', async () => {
  const { pid } = stack.processes.tasks;
  onTestFinished(() => void process.kill(pid, 'SIGCONT'));
  await page.goto('/#/events?live=1&type=claim.refused');
  await see('Live: new events');
  process.kill(pid, 'SIGSTOP');
  await page.clock.runFor(8000);
  await page.locator('header').getByRole('alert').getByText('No answer from the server').waitFor();
  await see('Interrupted');
  await page.goto('/#/');
  await texts('.stat:last-child strong').toEqual(['Unknown']);
  process.kill(pid, 'SIGCONT');
  await click('Refresh');
  await page.getByRole('alert').waitFor({ state: 'detached' });
});
