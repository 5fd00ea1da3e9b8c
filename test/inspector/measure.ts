// Usage: npx tsx test/inspector/measure.ts [TASKS] [DAYS]. Times every call that the inspector's views make.
import { setTimeout as sleep } from 'node:timers/promises';
import { hashOf } from '@countersign/audit/chain';
import type { Input, OperationName } from '@countersign/contracts/operations';
import { startStack } from '../support/stack';
import { loadHistory } from './history';

const [tasks = 250_000, days = 30] = process.argv.slice(2).map(Number);
const RUNS = 3;

const stack = await startStack();
try {
  await loadHistory(stack.databaseUrl, tasks, days);
  const pending = `SELECT max(position) AS events, max(position) / 1000 -
    (SELECT count(*) FROM countersign.event_blocks WHERE words IS NOT NULL) AS blocks FROM countersign.events`;
  const index = async () => (await stack.sql.query(pending)).rows[0];
  while ((await index()).blocks > 0) await sleep(1000);
  await stack.sql.query('ANALYZE');
  console.log(`${(await index()).events} events of ${tasks} tasks over ${days} days`);

  const ago = (hours: number) => new Date(Date.now() - hours * 3_600_000).toISOString();
  const searches: Record<string, Input<'count_events'>> = {
    'all time': {},
    'last hour': { from: ago(1) },
    'last 7 days': { from: ago(168) },
    'an old day': { from: ago(days * 20), to: ago(days * 20 - 24) },
    'failures only': { type: ['claim.rejected', 'claim.refused', 'task.escalated'] },
    'include and exclude': { actor: ['release-bot'], not_type: ['claim.submitted'], not_task_id: ['shop-7'] },
    'a rare actor': { actor: ['service:tasks'] },
    'one task': { task_id: ['shop-7'] },
    'a commit, once in the log': { text: hashOf('6 1').slice(0, 12) },
    'a word that is nowhere': { text: 'zeppelin' },
    'a common word': { text: 'invoices' },
    'a word in another script': { text: 'ЗАКАЗЫ' },
    'common words, never together': { text: 'invoices checkout' },
  };
  const calls: [string, OperationName, object][] = [
    ...Object.entries(searches).flatMap(([name, search]) =>
      (['search_events', 'count_events'] as const).map((operation): (typeof calls)[0] => [name, operation, search]),
    ),
    ['all time', 'count_verdicts', {}],
    ['last 7 days', 'count_verdicts', { from: ago(168) }],
    ['', 'list_pools', {}],
    ['', 'get_audit_status', {}],
    ['', 'list_tasks', { limit: 50 }],
    ['one agent', 'list_tasks', { assignee: 'release-bot', limit: 50 }],
    ['', 'get_task', { task_id: 'shop-7' }],
    ['', 'get_inbox', {}],
  ];
  const rows = [];
  for (const [name, operation, input] of calls) {
    const times = [];
    for (let run = 0; run < RUNS; run++) {
      const start = performance.now();
      await stack.admin.call(operation, input as never);
      times.push(Math.round(performance.now() - start));
    }
    times.sort((a, b) => a - b);
    rows.push({ operation, name, 'median ms': times[RUNS >> 1], 'slowest ms': times.at(-1) });
  }
  console.table(rows);
} finally {
  await stack.stop();
}
