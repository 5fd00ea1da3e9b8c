import { rmSync } from 'node:fs';
import type { ServerResponse } from 'node:http';
import { join } from 'node:path';
import { type Nats, startNats } from '@countersign/local/nats';
import { removeTree } from '@countersign/sandbox/disk/folders';
import { tempFolder } from '@countersign/verifier/testing/context';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { type RunningService, type Stack, startStack, type TestActor } from '../support/stack';
import { SECRET, startReceiver } from './receiver';
import { assign, eventually, noticesOf, strike } from './scenes';

const [receiver, folder] = await Promise.all([startReceiver(), tempFolder()]);
let nats: Nats, stack: Stack, builder: TestActor;
const replicas: RunningService[] = [];

beforeAll(async () => {
  nats = await startNats({ folder });
  stack = await startStack({ env: { NATS_URL: nats.urls.tasks } });
  builder = await stack.actor('builder', ['worker']);
});

afterAll(async () => {
  receiver.stop();
  await stack?.stop();
  await nats?.stop();
  await removeTree(folder);
});

async function startReplica(settings: NodeJS.ProcessEnv) {
  const COUNTERSIGN_WEBHOOKS = JSON.stringify([{ name: 'hook', url: `${receiver.url}/`, secret: SECRET }]);
  replicas.push(await stack.start('escalation', { NATS_URL: nats.urls.escalation, COUNTERSIGN_WEBHOOKS, ...settings }));
}

async function escalate() {
  const id = await assign(stack.admin, builder);
  await strike(builder, stack.admin, id);
  return id;
}

/** Escalates a task, and leaves its webhook's request without an answer. */
async function escalateAndHold() {
  const held = new Promise<ServerResponse>((resolve) => (receiver.answers['/'] = resolve));
  const id = await escalate();
  const response = await held;
  delete receiver.answers['/'];
  return { id, response };
}

/** Waits until the task's one notice is routed once and delivered, and answers with the ids of its requests. */
async function delivered(id: string) {
  await eventually(async () =>
    expect(await noticesOf(stack, id)).toMatchObject([
      { levels: [{ recipients: ['admin'] }], deliveries: [{ status: 'delivered' }] },
    ]),
  );
  return receiver.about(id, '/').map((request) => request.id);
}

const several = (count: number) => Promise.all(Array.from({ length: count }, escalate));

it('sends each escalation once from two replicas, which hear of it long before their next poll', async () => {
  await Promise.all([1, 2].map(() => startReplica({ COUNTERSIGN_WATCH_EVERY: '1h' })));
  for (const count of [1, 12]) for (const id of await several(count)) expect(await delivered(id)).toHaveLength(1);
});

it('neither drops nor doubles one when NATS loses its whole store', async () => {
  const underWay = await escalateAndHold();
  process.kill(nats.pid, 'SIGKILL');
  await nats.exited;
  rmSync(join(folder, 'jetstream'), { recursive: true });
  underWay.response.end();
  const meanwhile = await several(3);
  nats = await startNats({ folder, port: nats.port });
  for (const id of [underWay.id, ...meanwhile]) expect(await delivered(id)).toHaveLength(1);
  expect(await delivered(await escalate())).toHaveLength(1);
});

it('after a kill, finds in the record what it missed, and repeats only the attempt that was cut, under its id', async () => {
  const { id: cut } = await escalateAndHold();
  for (const { pid } of replicas) process.kill(pid, 'SIGKILL');
  await Promise.all(replicas.map(({ exited }) => exited));
  const missed = await escalate();
  await startReplica({ COUNTERSIGN_WEBHOOK_TIMEOUT: '700ms', COUNTERSIGN_WEBHOOK_RETRIES: '10ms,10ms,10ms' });
  expect(new Set(await delivered(missed)).size).toBe(1);
  const [first, ...repeats] = await delivered(cut);
  expect(new Set(repeats)).toEqual(new Set([first]));
  const { rows } = await stack.sql.query(
    `SELECT DISTINCT task_id FROM countersign.events
    WHERE type = 'notice.sent' AND event::json #>> '{data,attempt}' <> '1' AND task_id <> $1`,
    [missed],
  );
  expect(rows).toEqual([{ task_id: cut }]);
  expect(await stack.admin.call('verify_audit', {})).toMatchObject({ ok: true });
});
