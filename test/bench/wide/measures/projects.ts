import { ok } from 'node:assert/strict';
import type { Client } from '@countersign/client/client';
import { show } from '../../figures';
import { count } from '../../system';
import { LAB } from '../fleet';
import { type Figure, type Measure, timed } from '../measure';
import { CALL_MS, type NamedCall, searchCalls, subjectsOf } from '../searches';
import { FILTERS, LIST_MS } from './lists';

const RUNS = 5;

const listsOf = (filters: object[]) =>
  filters.map((filter): NamedCall => ['list_tasks', JSON.stringify(filter), filter]);

/**
 * The same lists and searches as a plain admin, as a member of the large project, and as one of the small project beside
 * it. For the last, the hard ones are those that match much of the large project and nothing of their own.
 */
export const projects: Measure = async function* ({ scope, stored }) {
  const countersign = await stored.start(scope, 'board');
  const { admin, assigner, client, sql } = countersign;
  const member = await client((await admin.call('issue_token', { name: 'lab-lead' })).token!);
  const { tasks } = await member.call('list_tasks', { limit: 1000 });
  ok(tasks.length > 0 && tasks.every(({ project }) => project === LAB));

  const subjects = await subjectsOf(countersign);
  const lists = listsOf([...FILTERS.map(([filter]) => filter), { assignee: 'lab-builder' }, { plan: 'study' }]);
  const readers: [string, Pick<Client, 'call'>, NamedCall[]][] = [
    ['a plain admin', admin, searchCalls(subjects)],
    ['in the large project', assigner, searchCalls(subjects)],
    ['in the small project', member, searchCalls({ ...subjects, needed: tasks[0]!.id, largest: 'study' })],
  ];
  const sizes = [await count(sql, 'countersign.tasks'), await count(sql, `countersign.tasks WHERE project = '${LAB}'`)];
  yield { what: 'tasks of the small project', value: sizes[1]!, unit: 'tasks', note: `of ${show(sizes[0]!)}` };

  for (const [who, caller, searches] of readers) {
    for (const [kind, calls, atMost] of [
      ['list', lists, LIST_MS],
      ['search', searches, CALL_MS],
    ] as const) {
      const figures: Figure[] = [];
      for (const [operation, name, input] of calls) {
        const taken = await timed(countersign, RUNS, () => caller.call(operation, input));
        figures.push({ what: `${who}: ${operation}: ${name}`, ...taken, atMost });
      }
      figures.sort((a, b) => b.value - a.value);
      yield {
        ...figures[figures.length >> 1]!,
        what: `${who}: the median ${kind} of ${figures.length}`,
        note: undefined,
      };
      // The slowest, and any other that misses its goal.
      yield* figures.filter(({ value }, place) => place === 0 || value > atMost);
    }
  }
};
