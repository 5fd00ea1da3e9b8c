import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { streams, subjects } from '@countersign/contracts/subjects';
import { type Nats as Node, startNats } from '@countersign/local/nats';
import { freePort } from '@countersign/local/ports';
import { connectNats } from '@countersign/messaging/connect';
import { Nats } from '@countersign/runtime/nats';
import { Topology } from '@countersign/tasks/relay/topology';
import { jetstream } from '@nats-io/jetstream';
import { expect, it, onTestFinished } from 'vitest';

it('a new cluster that lacks a node takes claims on one copy, and gets the others with the node', async () => {
  const folder = await mkdtemp(join(tmpdir(), 'countersign-nodes-'));
  onTestFinished(() => rm(folder, { recursive: true }));
  const ports = [await freePort(), await freePort(), await freePort()];
  async function start(index: number, passwords?: Node['passwords']) {
    const cluster = { port: ports[index]!, ports, password: 'routes' };
    const node = await startNats({ folder: join(folder, String(index)), cluster, passwords });
    onTestFinished(() => node.stop());
    return node;
  }
  const { urls, passwords } = await start(0);
  await start(1, passwords);
  const connection = await connectNats(urls.tasks);
  onTestFinished(() => connection.close());
  const env = { COUNTERSIGN_NATS_REPLICAS: 3, COUNTERSIGN_POOLS: ['default'] };
  const topology = new Topology(new Nats(connection), { env } as never);
  async function claims() {
    await topology.ensureStreams();
    const { cluster, state } = await (await topology.manager()).streams.info(streams.claims);
    return { copies: 1 + (cluster?.replicas?.filter(({ current }) => current).length ?? 0), messages: state.messages };
  }

  await expect.poll(claims, { timeout: 60_000 }).toEqual({ copies: 1, messages: 0 });
  await jetstream(connection).publish(subjects.claim('default', 'http', 'first'), '[]');
  await start(2, passwords);
  await expect.poll(claims, { timeout: 60_000 }).toEqual({ copies: 3, messages: 1 });
});
