import { EventEmitter, once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { natsClient } from '@countersign/client/nats';
import { subjects } from '@countersign/contracts/subjects';
import { connectNats } from '@countersign/messaging/connect';
import type { Envelope } from '@countersign/messaging/envelope';
import { Connections } from '@countersign/tasks/store/database';
import { listen } from '@countersign/verifier/testing/server';
import { afterAll, expect, it, onTestFinished } from 'vitest';
import { startNats } from '../support/servers';
import { useStack } from '../support/stack';
import { createTask } from '../support/tasks';
import { Link, type Meddler, natsFraming } from './cluster/link';

const DAY_MS = 86_400_000;
const folder = mkdtempSync(join(tmpdir(), 'countersign-clock-'));
const CLOCK_SKEW_FILE = join(folder, 'skew');
writeFileSync(CLOCK_SKEW_FILE, String(DAY_MS));
const NODE_OPTIONS = `--import=${new URL('cluster/skewed-clock.js', import.meta.url).href}`;
afterAll(() => rmSync(folder, { recursive: true }));
const stack = useStack({ env: { CLOCK_SKEW_FILE, NODE_OPTIONS, COUNTERSIGN_POOLS: 'default' } });

function closedLater<Open extends { close(): unknown }>(open: Open): Open {
  onTestFinished(async () => void (await open.close()));
  return open;
}

async function workerBehindLink(meddler: Meddler) {
  const direct = new URL(stack.nats.urls['verifier-default']);
  const link = closedLater(await new Link(Number(direct.port), natsFraming).open());
  link.meddler = meddler;
  const worker = await stack.start('verifier', { NATS_URL: Object.assign(direct, { port: link.port }).href });
  onTestFinished(() => worker.stop());
  return { link, worker };
}

async function verdictOn(url: string) {
  const builder = await stack.actor(`builder-${new URL(url).port}`, ['worker']);
  const { id } = await createTask(stack.admin, { verification_steps: [{ type: 'http', command: url }] });
  return (await builder.claimAndWait({ task_id: id, summary: 'Done' })).status;
}

it('dates no event in the future when its own clock runs ahead', async () => {
  const { created_at } = await createTask(stack.admin);
  expect(Date.parse(created_at) - Date.now()).toBeLessThan(DAY_MS / 24);
});

it('keeps its connection when Postgres refuses a statement, and replaces one that broke', async () => {
  const database = new Connections(stack.databaseUrl, 1, 10_000);
  onTestFinished(() => database.pool.end());
  const backend = () => database.query({ text: 'SELECT pg_backend_pid()' });
  const first = await backend();
  await expect(database.query({ text: 'SELECT 1 / 0' })).rejects.toThrow('division by zero');
  expect(await backend()).toEqual(first);
  await expect(database.query({ text: 'SELECT pg_terminate_backend(pg_backend_pid())' })).rejects.toThrow();
  expect(await backend()).not.toEqual(first);
});

it('lets each replica have its turn when Postgres is far away', async () => {
  const far = new URL(stack.databaseUrl);
  const link = closedLater(await new Link(Number(far.port)).open());
  const DATABASE_URL = Object.assign(far, { port: link.port }).href;
  const replicas = await Promise.all([1, 2].map(() => stack.start('tasks', { DATABASE_URL })));
  const [busy, other] = replicas.map(({ url }) => stack.client(stack.admin.token, url));
  link.meddler = (message, { server }) => Boolean(setTimeout(() => server.write(message), 60));
  let writing = true;
  const writers = [1, 2, 3].map(async () => {
    while (writing) await createTask(busy!);
  });
  const { id } = await createTask(busy!);
  // Reading a task that it does not hold costs the other replica one more round trip.
  expect(await other!.call('cancel_task', { task_id: id })).toMatchObject({ status: 'cancelled' });
  const metrics = await (await fetch(`${replicas[1]!.url}/metrics`)).text();
  expect(Number(/^countersign_commit_conflicts_total (\d+)/m.exec(metrics)![1])).toBeLessThan(10);
  writing = false;
  await Promise.all(writers);
  link.meddler = undefined;
  await Promise.all(replicas.map((replica) => replica.stop()));
});

it('goes on checking claims while JetStream answers no question about the queue', async () => {
  const { url } = await listen((_, response) => response.end());
  await workerBehindLink((message) => message.includes('$JS.API.CONSUMER.INFO'));
  expect(await verdictOn(url)).toBe('verified');
});

it('does not acknowledge a claim that it took before its connection broke', async () => {
  const request = new EventEmitter();
  const { url } = await listen((_, response) => request.emit('came', response));
  const sent: string[] = [];
  const { link, worker } = await workerBehindLink((message) => !sent.push(message.toString()));
  const asked = once(request, 'came');
  const verdict = verdictOn(url);
  const [response] = await asked;
  link.heal({ reset: true });
  await worker.until(() => worker.output().includes('NATS is back'));
  response.end();
  expect(await verdict).toBe('verified');
  await worker.stop();
  expect(sent.filter((message) => message.includes('+ACK'))).toEqual([]);
});

it('is slow to repeat a durable command that is queued, and takes the late answer to an earlier attempt', async () => {
  const server = await startNats();
  onTestFinished(() => server.stop());
  const tasks = closedLater(await connectNats(server.urls.tasks));
  const sentAt: number[] = [];
  let waiting: Envelope | undefined;
  // Always one attempt behind, as with a backlog.
  tasks.subscribe(subjects.commands, {
    callback(_, message) {
      const outcomes = waiting?.calls.map(({ id }) => ({ id, result: { id: 'late' } }));
      if (waiting) tasks.publish(waiting.reply_to!, JSON.stringify({ outcomes }));
      else message.respond(JSON.stringify({ seq: 1 }));
      waiting = message.json<Envelope>();
      sentAt.push(Date.parse(waiting.issued_at));
    },
  });
  await tasks.flush();
  const patience = { timeoutSeconds: 0.3, retrySeconds: 10 };
  const { token } = stack.admin;
  const client = closedLater(await natsClient({ url: server.urls.orchestrator, token, durable: true, ...patience }));
  expect(await createTask(client)).toEqual({ id: 'late' });
  expect(sentAt[1]! - sentAt[0]!).toBeGreaterThan(1500);
});

it('refuses a NATS server whose messages are too small, and names the setting', async () => {
  const server = createServer((socket) => {
    socket.write(`INFO ${JSON.stringify({ version: '2.9.10', proto: 1, headers: true, max_payload: 65_536 })}\r\n`);
    socket.on('data', (sent) => sent.includes('PING') && socket.write('PONG\r\n')).on('error', () => {});
  });
  await once(closedLater(server).listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  await expect(connectNats(`nats://127.0.0.1:${port}`)).rejects.toThrow(/65536 bytes.*max_payload/);
});
