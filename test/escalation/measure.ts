// Times the inbox among 100,000 open tasks, and the report on a million events: npx tsx test/escalation/measure.ts
import { serviceClient } from '@countersign/client/nats';
import { subjects } from '@countersign/contracts/subjects';
import { connectNats } from '@countersign/messaging/connect';
import { startStack } from '../support/stack';
import { copyTask } from './copy-task';

const stack = await startStack();
const connect = (user: 'escalation' | 'verifier-default') => connectNats(stack.nats.urls[user], { name: user });
const connections = await Promise.all([connect('escalation'), connect('verifier-default')]);
const service = serviceClient(connections[0], subjects.escalation);
const pool = serviceClient(connections[1], subjects.pool('default'));

async function time(name: string, call: () => Promise<unknown>) {
  const times: number[] = [];
  for (let run = 0; run < 5; run++) {
    const start = performance.now();
    await call();
    times.push(Math.round(performance.now() - start));
  }
  console.log(`${name}: ${times.sort((a, b) => a - b)[2]} ms`);
}

try {
  const lead = await stack.actor('lead', ['viewer']);
  const auditor = await stack.actor('auditor', ['verifier']);
  const builder = await stack.actor('builder', ['worker'], { manager: 'lead' });
  const verification_steps = [{ type: 'http' as const, command: 'http://127.0.0.1:9/', name: 'health' }];
  const shapes = {
    queued: { copies: 70_000, runs: [undefined] },
    reviewed: { copies: 25_000, runs: [undefined] },
    struck: { copies: 5000, runs: ['failed', 'failed', 'failed'] },
    mended: { copies: 15_000, runs: ['failed', 'passed'] },
    sound: { copies: 162_000, runs: ['passed'] },
  } as const;
  for (const [shape, { runs }] of Object.entries(shapes)) {
    const task_id = `task-${shape}`;
    const contract = {
      title: shape,
      acceptance_criteria: ['It works'],
      ...(shape !== 'reviewed' && { verification_steps }),
    };
    await stack.admin.call('create_task', { ...contract, id: task_id, assignee: 'builder' });
    for (const [index, status] of runs.entries()) {
      await builder.call('claim_done', { task_id, summary: 'Done.' });
      const run = { task_id, claim: index + 1, run: 1, worker: 'measure', findings: [], disclosures: [] };
      if (status) await pool.call('report_run', { ...run, outcome: status, steps: [{ name: 'health', status }] });
    }
  }
  const [{ id: notice_id } = { id: '' }] = (await lead.call('get_inbox', {})).notices;
  await service.call('route_notice', { notice_id, level: 0, recipients: ['lead'] });
  for (const [shape, { copies }] of Object.entries(shapes)) await copyTask(stack.sql, `task-${shape}`, copies);
  await stack.sql.query('VACUUM ANALYZE');
  console.log((await stack.sql.query('SELECT count(*) AS events FROM countersign.events')).rows[0]);

  for (const actor of [lead, auditor, builder, stack.admin])
    await time(`inbox of ${actor.name}`, () => actor.call('get_inbox', {}));
  await time('overdue', () => service.call('list_overdue', { blocked: 3600, review: 3600, approval: 3600 }));
  await time('needed pools', () => service.call('list_needed_pools', {}));
  await time('report', () => stack.admin.call('get_report', {}));
} finally {
  await Promise.all(connections.map((connection) => connection.close()));
  await stack.stop();
}
