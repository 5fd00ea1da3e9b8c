import { deepEqual, equal } from 'node:assert/strict';
import type { Input } from '@countersign/contracts/operations';
import { launchBrowser, newTab } from '../../../inspector/browser';
import type { Countersign } from '../../countersign';
import { milliseconds, show } from '../../figures';
import type { Scope } from '../../scope';
import { type Figure, type Measure, medianOf, timed } from '../measure';

const RUNS = 3;

const daysAgo = (days: number) => new Date(Date.now() - days * 86_400_000).toISOString();

const searches = (task: string, commit: string): Record<string, Input<'count_events'>> => ({
  'all time': {},
  'the last 7 days': { from: daysAgo(7) },
  'an old day': { from: daysAgo(21), to: daysAgo(20) },
  'failures only': { type: ['claim.rejected', 'claim.refused', 'task.escalated'] },
  'included and excluded': { actor: ['builder-0'], not_type: ['claim.submitted'], not_task_id: [task] },
  'a rare actor': { actor: ['builder-199'] },
  'a type and an actor, never together': { type: ['task.created'], actor: ['builder-0'] },
  'one task': { task_id: [task] },
  'an old commit': { text: commit },
  'a word that is nowhere': { text: 'zeppelin' },
  'a common word in another script': { text: 'ЗАКАЗЫ' },
  'common words, never together': { text: 'invoices checkout' },
});

async function* calls(countersign: Countersign, task: string, commit: string): AsyncGenerator<Figure> {
  const { admin } = countersign;
  for (const [name, search] of Object.entries(searches(task, commit))) {
    for (const operation of ['search_events', 'count_events'] as const) {
      const taken = await timed(countersign, RUNS, () => admin.call(operation, search));
      yield { what: `${operation}: ${name}`, ...taken, atMost: 250 };
    }
  }
  const taken = await timed(countersign, RUNS, () => admin.call('count_verdicts', {}));
  yield { what: 'count_verdicts: all time', ...taken, atMost: 250 };
}

/** From a blank tab until the view has drawn what it is for, and none of its parts is still loading. */
async function* views(scope: Scope, { admin, local }: Countersign, task: string, commit: string) {
  const browser = await launchBrowser();
  scope.defer(() => browser.close());
  const { page, complaints } = await newTab(browser, local.connection.url);
  await page.goto((await admin.call('create_sign_in_link', {})).url);
  await page.getByRole('navigation').waitFor();
  for (const [view, path, ...drawn] of [
    ['the overview', '/', 'canvas', 'table [data-row]', '.failures [data-row]'],
    ['events', '/events', 'canvas', '[data-row]'],
    ['a search for an old commit', `/events?text=${commit}`, '[data-row]'],
    ['tasks', '/tasks', '[data-row]'],
    ['one task', `/tasks/${task}`, 'section.panel'],
    ['the inbox', '/inbox', '[data-row]'],
  ]) {
    const value = await medianOf(RUNS, async () => {
      await page.goto('about:blank');
      return milliseconds(async () => {
        await page.goto(`/#${path}`);
        // This looks at every frame, where a locator's wait backs off to twice a second.
        await page.waitForFunction(
          (selectors) =>
            selectors.every((each) => document.querySelector(each)) && !document.querySelector('[aria-busy=true]'),
          drawn,
        );
      });
    });
    equal(await page.getByRole('alert').count(), 0, `${view} shows an error.`);
    yield { what: `in Chromium: ${view}`, value, unit: 'ms', atMost: 1000 };
  }
  deepEqual(complaints, []);
}

export const inspector: Measure = async function* ({ scope, stored }) {
  const countersign = await stored.start(scope, 'board');
  const { events } = await countersign.admin.call('list_events', { type: 'claim.submitted', limit: 1 });
  const [task, commit] = [events[0]!.subject!, /[\da-f]{12}/.exec(JSON.stringify(events[0]!.data))![0]];
  yield* calls(countersign, task, commit);
  yield* views(scope, countersign, task, commit);

  const { rows } = await countersign.sql.query(`SELECT sum(pg_total_relation_size('countersign.' || name)) AS bytes
    FROM unnest(ARRAY['event_blocks', 'event_counts', 'verdict_counts']) AS name`);
  yield {
    what: `size of the index of ${show(await countersign.head())} events`,
    value: rows[0].bytes / 1e6,
    unit: 'MB',
  };
};
