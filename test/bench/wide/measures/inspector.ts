import { deepEqual, equal } from 'node:assert/strict';
import type { Page } from 'playwright-core';
import { median } from '../../../../services/cli/src/prove/statistics';
import { launchBrowser, newTab } from '../../../inspector/browser';
import { openShop } from '../../../inspector/shop';
import type { Countersign } from '../../countersign';
import { milliseconds, show } from '../../figures';
import type { Scope } from '../../scope';
import { type Figure, type Measure, medianOf, timed } from '../measure';
import { CALL_MS, CAUGHT, searchCalls, type Subjects, subjectsOf } from '../searches';
import { settle } from '../stored-data';

const RUNS = 5;
const VIEW_MS = 300;
/** On a small board, the rarest agent may have no match. */
const ROWS_OR_NONE = '[data-row], .empty strong';
const BUSY = '[aria-busy=true]';
/** Parts that go on growing at their end after their first screen is drawn. */
const BELOW_THE_SCREEN = '.long-change, .rest-to-come';

async function* calls(countersign: Countersign, subjects: Subjects): AsyncGenerator<Figure> {
  for (const [operation, name, input] of searchCalls(subjects)) {
    const taken = await timed(countersign, RUNS, () => countersign.admin.call(operation, input));
    yield { what: `${operation}: ${name}`, ...taken, atMost: CALL_MS };
  }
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
  const subjects = await subjectsOf(countersign);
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
