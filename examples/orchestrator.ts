// An orchestrator with two workers and a manager, all over NATS. It needs a running `countersign up`:
//
//   NATS_URL=<orchestrator_nats_url> COUNTERSIGN_TOKEN=<admin_token> npx tsx examples/orchestrator.ts
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { type Client, type Input, natsClient, type Task } from 'countersign';

const url = process.env.NATS_URL ?? '';
const run = Date.now().toString(36);

// The world that the workers act on: a service answers 200 once it has really been deployed.
const deployed = new Set<string | undefined>();
const world = createServer((request, response) => response.writeHead(deployed.has(request.url) ? 200 : 503).end());
await once(world.listen(0, '127.0.0.1'), 'listening');
const origin = `http://127.0.0.1:${(world.address() as AddressInfo).port}`;

const admin = await natsClient({ url, token: process.env.COUNTERSIGN_TOKEN ?? '' });

async function hire(actor: Input<'create_actor'>): Promise<Client> {
  const { token = '' } = await admin.call('create_actor', actor);
  return natsClient({ url, token });
}

const [lead, careful, hasty] = [`lead-${run}`, `careful-${run}`, `hasty-${run}`];
const manager = await hire({ name: lead, roles: ['viewer'] });
const workers = {
  [careful]: await hire({ name: careful, roles: ['worker'], manager: lead }),
  [hasty]: await hire({ name: hasty, roles: ['worker'], manager: lead }),
};

const deploy = (key: string, assignee: string, depends_on: string[] = []): Input<'apply_plan'>['tasks'][number] => ({
  key,
  title: key,
  assignee,
  depends_on,
  acceptance_criteria: [`The ${key} answers`],
  verification_steps: [{ type: 'http', command: `${origin}/${key}` }],
});

/** The hasty worker says "done" without doing anything, until its manager tells it otherwise. */
async function work(worker: Client, task_id: string): Promise<void> {
  let task: Task = await worker.call('start_task', { task_id });
  while (task.status === 'in_progress') {
    if (task.assignee === careful || task.guidance) deployed.add(`/${task.title}`);
    task = await worker.claimAndWait({ task_id, summary: 'Deployed.' });
    console.log(`${task.title}: ${task.status}, ${task.strikes} strikes`);
    if (task.status === 'escalated') task = await manage(task);
  }
}

function manage({ id, title, escalation }: Task): Promise<Task> {
  console.log(`${title}: the manager reads "${escalation?.detail}"`);
  return manager.call('resolve_escalation', { task_id: id, action: 'resume', guidance: 'Deploy it before you claim.' });
}

const tasks = [deploy('database', careful), deploy('api', hasty, ['database']), deploy('website', careful, ['api'])];
await admin.call('apply_plan', { name: run, tasks });

// A task is ready only when all that it depends on is verified.
for (;;) {
  const ready = (await admin.call('list_tasks', { plan: run, ready: true })).tasks;
  if (ready.length === 0) break;
  await Promise.all(ready.map(({ id, assignee = '' }) => work(workers[assignee] as Client, id)));
}

const { verified, total } = await admin.call('get_rollup', { plan: run });
console.log(`${verified} of ${total} verified`);
await Promise.all([admin, manager, ...Object.values(workers)].map((client) => client.close()));
world.close().closeAllConnections();
