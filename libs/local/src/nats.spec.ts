import { createServer } from 'node:net';
import { streams, subjects } from '@countersign/contracts/subjects';
import { jetstreamManager } from '@nats-io/jetstream';
import { connect } from '@nats-io/transport-node';
import { expect, it, onTestFinished, vi } from 'vitest';
import { startNats } from './nats';
import { freePorts } from './ports';
import { closedFolder } from './testing/processes';

async function start(options) {
  const nats = await startNats(options);
  onTestFinished(nats.stop);
  return nats;
}

async function connectTo(url) {
  const { host, username, password } = new URL(url);
  const inboxPrefix = subjects.inbox(username);
  const connection = await connect({ servers: host, user: username, pass: password, inboxPrefix, reconnect: false });
  onTestFinished(() => connection.close());
  return connection;
}

const streamsOf = async (nats) => (await jetstreamManager(await connectTo(nats.urls.tasks), { timeout: 500 })).streams;

it('keeps streams and passwords across a kill, and moves when its port is taken', async () => {
  const folder = closedFolder();
  const first = await start({ folder });
  await (await streamsOf(first)).add({ name: 'KEPT' });
  process.kill(first.pid, 'SIGKILL');
  await first.exited;
  const squatter = createServer().listen(first.port, '127.0.0.1');
  onTestFinished(() => void squatter.close());

  const second = await start({ folder });

  expect(second.port).not.toBe(first.port);
  expect(second.passwords).toEqual(first.passwords);
  expect(await (await streamsOf(second)).names().next()).toEqual(['KEPT']);
});

it('lets a pool speak only for itself, and nobody without a password', async () => {
  const { urls, port } = await start({ folder: closedFolder(), pools: ['gpu'] });
  const [tasks, gpu] = await Promise.all([connectTo(urls.tasks), connectTo(urls['verifier-gpu'])]);
  tasks.subscribe(subjects.services, { callback: (_, message) => void message.respond('heard') });
  await tasks.flush();

  expect((await gpu.request(subjects.pool('gpu'))).string()).toBe('heard');
  await expect(gpu.request(subjects.pool('default'))).rejects.toThrow(/permissions violation/i);
  await expect(connect({ servers: `127.0.0.1:${port}` })).rejects.toThrow(/authorization/i);
});

it('lets nobody but tasks put anything on an event’s subject, not even as JetStream’s reply', async () => {
  const { urls } = await start({ folder: closedFolder() });
  const tasks = await connectTo(urls.tasks);
  const manager = await jetstreamManager(tasks);
  await manager.streams.add({ name: streams.events, subjects: [subjects.event('*.*', '*')] });
  await manager.streams.add({ name: streams.commands, subjects: [subjects.commands] });
  const reply = subjects.event('claim.verified', 't');

  for (const user of ['orchestrator', 'verifier-default', 'reconciler', 'escalation']) {
    const connection = await connectTo(urls[user]);
    for (const subject of ['$JS.API.INFO', ...(user === 'orchestrator' ? [subjects.commands] : [])]) {
      connection.publish(subject, '', { reply });
      await connection.request(subject);
    }
  }
  const orchestrator = await jetstreamManager(await connectTo(urls.orchestrator));
  await expect(orchestrator.consumers.add(streams.events, { deliver_subject: reply })).rejects.toThrow(/cycle/);

  expect((await tasks.request(reply, 'The first')).json().seq).toBe(1);
});

it('carries a question to the reconciler and its answer back, and says at once when none listens', async () => {
  const { urls } = await start({ folder: closedFolder() });
  const [tasks, reconciler] = await Promise.all([connectTo(urls.tasks), connectTo(urls.reconciler)]);
  await expect(tasks.request(subjects.questions)).rejects.toThrow(/no responders/i);
  await expect(reconciler.request(subjects.reconciler)).rejects.toThrow(/no responders/i);

  reconciler.subscribe(subjects.questions, { callback: (_, message) => void message.respond('signed') });
  await reconciler.flush();
  expect((await tasks.request(subjects.questions)).string()).toBe('signed');
});

it('forms a cluster', async () => {
  const ports = await freePorts(3);
  const nodes = [];
  for (const port of ports) {
    const cluster = { port, ports, password: 'shared' };
    nodes.push(await start({ folder: closedFolder(), cluster, passwords: nodes[0]?.passwords }));
  }

  const add = async () => (await streamsOf(nodes[2])).add({ name: 'SHARED', num_replicas: 3 });
  expect((await vi.waitFor(add, { timeout: 40_000, interval: 600 })).config.num_replicas).toBe(3);
});
