// Measures the audit, the checkpoints and the sweeps: npm run build && npx tsx test/record/measure.ts [TASKS]
import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { seal, unseal } from '@countersign/audit/chain';
import type { Task } from '@countersign/contracts/task';
import { evolve } from '@countersign/domain/evolve';
import { append, type Changes } from '@countersign/tasks/store/append';
import { Connections } from '@countersign/tasks/store/database';
import { readEvents, readHead } from '@countersign/tasks/store/events';
import { makeRepository } from '@countersign/verifier/testing/repository';
import { startStack } from '../support/stack';

const COPIES = Number(process.argv[2] ?? 100_000);
const stack = await startStack({ services: ['verifier'], env: { COUNTERSIGN_EVIDENCE_INTERVAL: '1d' } });
const { admin, processes } = stack;
const database = new Connections(stack.databaseUrl, 1, 600_000);

/** Appends the events of a real task again under new ids, which is faster than going through the API. */
async function copy(task_id: string) {
  const events = (await readEvents(database, { after: 0, task_id })).map(({ event }) => unseal(event));
  let head = await readHead(database);
  for (let done = 0; done < COPIES;) {
    const [before, changes]: [typeof head, Changes] = [
      head,
      { events: [], tasks: [], claims: [], notices: [], keys: [] },
    ];
    for (const end = Math.min(done + 1000, COPIES); done < end; done++) {
      let task!: Task;
      for (const original of events) {
        const event = {
          ...original,
          subject: `${task_id}-${String(done).padStart(9, '0')}`,
          position: head.position + 1,
        };
        changes.events.push(seal(event, head.hash));
        head = { position: event.position, hash: changes.events.at(-1)!.hash };
        task = evolve(task, event);
      }
      changes.tasks.push({ task, state: JSON.stringify(task) });
      changes.claims.push(...task.claims.map((claim) => ({ task, claim })));
    }
    if ((await append(database, before, changes)) === undefined) throw new Error('Something else wrote to the log.');
  }
  await database.query({ text: 'VACUUM ANALYZE' });
}

function cpuSeconds(pid?: number) {
  const fields = pid ? readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1]!.split(' ') : [];
  return (Number(fields[11] ?? 0) + Number(fields[12] ?? 0)) / 100;
}

async function measure(what: string, count: number, work: () => Promise<unknown>) {
  const cpu = () => [processes.tasks.pid, processes.reconciler?.pid].map(cpuSeconds);
  const [before, started] = [cpu(), performance.now()];
  await work();
  const perSecond = Math.round(count / ((performance.now() - started) / 1000));
  const [tasks, reconciler] = cpu().map((seconds, index) => (((seconds - before[index]!) / count) * 1e6).toFixed(1));
  const peak = /VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${processes.tasks.pid}/status`, 'utf8'))![1];
  console.log(
    `${what}: ${count} at ${perSecond}/s; µs of CPU each: tasks ${tasks}, reconciler ${reconciler}; tasks' peak ${Number(peak) >> 10} MB`,
  );
}

/** The relay would otherwise be at work on the same events during a measurement. */
async function relayed() {
  do await sleep(1000);
  while (!(await (await fetch(`${stack.url}/metrics`)).text()).includes('countersign_relay_lag_events 0'));
}

async function verify(projections: boolean) {
  const { ok, fault } = await admin.call('verify_audit', { projections }, { timeoutSeconds: 600 });
  if (!ok) throw new Error(fault?.detail);
}

try {
  const builder = await stack.actor('builder', ['worker']);
  const contract = { title: 'Open the shop', acceptance_criteria: ['The shop answers'] };
  await admin.call('create_task', {
    id: 'done',
    ...contract,
    verification_steps: [{ type: 'command', command: 'true' }],
  });
  await builder.claimAndWait({ task_id: 'done', summary: 'The shop is open.' });
  await processes.verifier.stop();
  await copy('done');
  const { head } = await admin.call('get_audit_status', {});
  await relayed();

  processes.reconciler = await stack.start('reconciler');
  const { anchored } = await admin.call('get_audit_status', {});
  await measure('signing, events', head - (anchored?.position ?? 0), async () => {
    while ((await admin.call('get_audit_status', { fresh: true })).anchored?.position !== head);
  });
  await measure('verify --no-projections, events', head, () => verify(false));
  await measure('verify, events', head, () => verify(true));

  mkdirSync(join(stack.folder, 'shop'));
  const { url, base } = await makeRepository(join(stack.folder, 'shop'), { 'shop.txt': 'closed' });
  await admin.call('register_repository', { name: 'shop', url });
  await admin.call('create_task', { id: 'open', ...contract, repository: { name: 'shop', base } });
  await builder.call('start_task', { task_id: 'open' });
  await copy('open');
  while (
    (await admin.call('get_audit_status', { fresh: true })).anchored?.position !== (await readHead(database)).position
  );
  await relayed();
  await measure('one sweep, open tasks with a repository', COPIES, () =>
    admin.call('reconcile', { dry_run: true }, { timeoutSeconds: 600 }),
  );
} finally {
  await database.pool.end();
  await stack.stop();
}
