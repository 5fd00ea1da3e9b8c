import { deepEqual, equal } from 'node:assert/strict';
import type { CloudEvent } from '@countersign/contracts/event';
import type { Input, OperationName } from '@countersign/contracts/operations';
import type { Page } from 'playwright-core';
import { median } from '../../../../services/cli/src/prove/statistics';
import { launchBrowser, newTab } from '../../../inspector/browser';
import { openShop } from '../../../inspector/shop';
import type { Countersign } from '../../countersign';
import { milliseconds, show } from '../../figures';
import type { Scope } from '../../scope';
import { type Figure, type Measure, medianOf, timed } from '../measure';
import { settle } from '../stored-data';

const RUNS = 5;
const CALL_MS = 250;
const VIEW_MS = 300;
/** On a small board, the rarest agent may have no match. */
const ROWS_OR_NONE = '[data-row], .empty strong';
const BUSY = '[aria-busy=true]';
/** Parts that go on growing at their end after their first screen is drawn. */
const BELOW_THE_SCREEN = '.long-change, .rest-to-come';
const CAUGHT = ['claim.rejected', 'claim.declined', 'claim.refused'];

/** The oldest claim's task and commit, and a plan with dependencies. */
interface Subjects {
  task: string;
  commit: string;
  plan: string;
  needed: string;
}

const daysAgo = (days: number) => new Date(Date.now() - days * 86_400_000).toISOString();

const searches = ({ task, commit }: Subjects): Record<string, Input<'count_events'>> => ({
  'all time': {},
  'the last 7 days': { from: daysAgo(7) },
  'an old day': { from: daysAgo(21), to: daysAgo(20) },
  'failures only': { type: ['claim.rejected', 'claim.refused', 'task.escalated'] },
  'included and excluded': { actor: ['builder-0'], not_type: ['claim.submitted'], not_task_id: [task] },
  'a rare actor': { actor: ['builder-199'] },
  'a type and an actor, never together': { type: ['task.created'], actor: ['builder-0'] },
  'one task': { task_id: [task] },
  'an old commit': { text: commit },
  'an old commit, as a filter': { commit: [commit] },
  'a common claimant': { claimant: ['builder-0'] },
  'a rare claimant’s rejections': { claimant: ['builder-199'], type: ['claim.rejected'] },
  'a claimant’s name, as a word': { text: 'builder-199' },
  'as reported': { reported: true },
  'as reported, an old day': { reported: true, from: daysAgo(21), to: daysAgo(20) },
  'as reported, one agent’s false': { reported: true, claimant: ['builder-0'], type: CAUGHT },
  'a word that is nowhere': { text: 'zeppelin' },
  'a common word in another script': { text: 'ЗАКАЗЫ' },
  'common words, never together': { text: 'invoices checkout' },
});

const taskSearches = ({ task, commit, needed }: Subjects): Record<string, Input<'list_tasks'>> => ({
  'a common word': { text: 'invoices' },
  'a common word in another script': { text: 'ЗАКАЗЫ' },
  'a word that is nowhere': { text: 'zeppelin' },
  'common words, never together': { text: 'invoices checkout' },
  'an old task’s id': { text: task },
  'a word and a rare assignee': { text: 'invoices', assignee: 'builder-199' },
  'a word and a status of old tasks': { text: 'invoices', status: 'verified' },
  'an old commit': { commit },
  'a task’s relatives': { related_to: needed },
});

async function* calls(countersign: Countersign, subjects: Subjects): AsyncGenerator<Figure> {
  async function time<Name extends OperationName>(operation: Name, name: string, input: Input<Name>): Promise<Figure> {
    const taken = await timed(countersign, RUNS, () => countersign.admin.call(operation, input));
    return { what: `${operation}: ${name}`, ...taken, atMost: CALL_MS };
  }
  for (const [name, search] of Object.entries(searches(subjects))) {
    yield await time('search_events', name, search);
    yield await time('count_events', name, search);
  }
  for (const [name, filter] of Object.entries(taskSearches(subjects))) yield await time('list_tasks', name, filter);
  yield await time('count_verdicts', 'all time', {});
  yield await time('count_verdicts', 'the last 7 days', { from: daysAgo(7) });
  yield await time('list_plans', 'the first page', {});
  yield await time('get_rollup', 'the largest plan', { plan: 'migration' });
  yield await time('get_plan_graph', 'the largest plan', { plan: 'migration' });
  yield await time('check_filters', 'three misspelt', { actor: ['bulder-1'], plan: ['migraton'], pool: ['gpus'] });
}

/** Two claims that the verifier has run, with their stored diffs. They are cancelled at the end, as the board may be kept. */
async function realClaims(scope: Scope, { admin, assigner, client, tokens }: Countersign) {
  const builder = Object.assign(await client(tokens.worker), { name: 'builder', token: tokens.worker });
  const shop = await openShop({ folder: scope.folder(), admin }, assigner, builder, `-${Date.now()}`);
  const [held, large] = await Promise.all([shop.held(), shop.large()]);
  for (const { id } of [held, large]) scope.defer(() => assigner.call('cancel_task', { task_id: id }));
  return { held: held.id, large: large.id };
}

/** Where the last full page of the admin's inbox starts. A small board has only the first. */
async function lateInboxPage({ admin }: Countersign): Promise<string> {
  const cursors: string[] = [];
  for (;;) {
    const { next_cursor } = await admin.call('get_inbox', { all: true, cursor: cursors.at(-1) });
    if (!next_cursor) break;
    cursors.push(next_cursor);
  }
  const cursor = cursors.at(-2);
  return `/inbox?${new URLSearchParams({ all: '1', ...(cursor && { cursor }) })}`;
}

/** This looks at every frame, where a locator's wait backs off to twice a second. */
const untilDrawn = (page: Page, drawn: string[], absent: string) =>
  page.waitForFunction(
    ({ drawn, absent }) => drawn.every((each) => document.querySelector(each)) && !document.querySelector(absent),
    { drawn, absent },
  );

/** From a blank tab until the view has drawn what it is for, and no part of its first screen is still loading. */
async function* views(scope: Scope, countersign: Countersign, { task, commit, plan, needed }: Subjects) {
  const { admin, local } = countersign;
  const { held, large } = await realClaims(scope, countersign);
  const browser = await launchBrowser();
  scope.defer(() => browser.close());
  const { page, complaints } = await newTab(browser, local.connection.url);
  await page.goto((await admin.call('create_sign_in_link', {})).url);
  await page.getByRole('navigation').waitFor();
  // The verifier clears up after those claims, and Chromium is still starting.
  await settle(countersign);
  for (const [view, path, ...drawn] of [
    ['the overview', '/', 'canvas', 'table [data-row]', '.failures [data-row]'],
    ['the overview of 30 days', '/?last=30d', 'canvas', 'table [data-row]', '.failures [data-row]'],
    ['events', '/events', 'canvas', '[data-row]'],
    ['a search for an old commit', `/events?text=${commit}`, '[data-row]'],
    ['a claimant’s rejections', '/events?claimant=builder-199&type=claim.rejected', 'canvas', ROWS_OR_NONE],
    ['events by a common word', '/events?text=invoices', 'canvas', '[data-row]'],
    ['the rows of a tile', `/events?reported=1&type=${CAUGHT.join('&type=')}`, 'canvas', '[data-row]'],
    ['tasks', '/tasks', '[data-row]'],
    ['tasks by a word', '/tasks?text=invoices', '[data-row]'],
    ['tasks by a word that is nowhere', '/tasks?text=zeppelin', '.empty strong'],
    ['tasks by common words, never together', '/tasks?text=invoices+checkout', '.empty strong'],
    ['tasks by a word and an assignee', '/tasks?text=invoices&assignee=builder-199', ROWS_OR_NONE],
    ['tasks by an old commit', `/tasks?commit=${commit}`, '[data-row]'],
    ['a task that many wait on', `/tasks/${needed}`, '.relative'],
    ['plans', '/plans', '[data-row]'],
    ['a plan’s graph', `/plans/${plan}`, '.progress', '.graph [data-row]'],
    ['the largest plan', '/plans/migration', '.progress', '[data-row]'],
    ['one task', `/tasks/${task}`, 'section.panel'],
    ['a held claim’s change', `/tasks/${held}`, '[aria-label="A changed test"]', '.changed-file .code-line'],
    ['a change of 5,000 lines', `/tasks/${large}`, '.code-line[data-new="100"]'],
    ['the inbox', '/inbox', '[data-row]'],
    ['a late page of the inbox', await lateInboxPage(countersign), '[data-row]'],
  ]) {
    const wholes: number[] = [];
    const value = await medianOf(RUNS, async () => {
      await page.goto('about:blank');
      const firstScreen = await milliseconds(async () => {
        await page.goto(`/#${path}`);
        await untilDrawn(page, drawn, `${BUSY}:not(${BELOW_THE_SCREEN})`);
      });
      wholes.push(firstScreen + (await milliseconds(() => untilDrawn(page, drawn, BUSY))));
      return firstScreen;
    });
    equal(await page.getByRole('alert').count(), 0, `${view} shows an error.`);
    const note = `all of it ${show(median(wholes))} ms`;
    yield { what: `in Chromium: ${view}`, value, unit: 'ms', atMost: VIEW_MS, note };
  }
  deepEqual(complaints, []);
}

export const inspector: Measure = async function* ({ scope, stored }) {
  const countersign = await stored.start(scope, 'board');
  const { events } = await countersign.admin.call('list_events', { type: 'claim.submitted', limit: 1 });
  const [{ subject, data }] = events as [CloudEvent & { type: 'claim.submitted' }];
  const [newest] = (await countersign.admin.call('list_tasks', { status: 'assigned', limit: 1 })).tasks;
  const { plan, depends_on } = await countersign.admin.call('get_task', { task_id: newest!.id });
  const subjects = { task: subject!, commit: data.commit!.slice(0, 12), plan: plan!.name, needed: depends_on[0]! };
  yield* calls(countersign, subjects);
  yield* views(scope, countersign, subjects);

  const { rows } = await countersign.sql.query(`SELECT sum(pg_total_relation_size('countersign.' || name)) AS bytes
    FROM unnest(ARRAY['event_blocks', 'event_counts', 'claim_counts', 'verdict_times']) AS name`);
  yield {
    what: `size of the index of ${show(await countersign.head())} events`,
    value: rows[0].bytes / 1e6,
    unit: 'MB',
  };
};
