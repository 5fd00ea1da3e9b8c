import { EventEmitter, once } from 'node:events';
import { join } from 'node:path';
import { type Dispatch, type DispatchedStep, laneOf, type RunReport } from '@countersign/contracts/run';
import { type Lane, lanes, poolConsumer, streams, subjects } from '@countersign/contracts/subjects';
import { freePort } from '@countersign/local/ports';
import { findBubblewrap } from '@countersign/local/programs';
import { startService } from '@countersign/local/service';
import { connectNats } from '@countersign/messaging/connect';
import type { Envelope } from '@countersign/messaging/envelope';
import { removeTree } from '@countersign/sandbox/disk/folders';
import { tempFolder } from '@countersign/verifier/testing/context';
import { AckPolicy, jetstream, jetstreamManager } from '@nats-io/jetstream';
import { nanos } from '@nats-io/transport-node';
import { onTestFinished } from 'vitest';
import type { TestNats } from '../support/servers';

/** Real workers on a real queue. The test plays the part of tasks, so that it can see and delay what they report. */
export async function openPool(server: TestNats, pool: string, { leaseMs = 10_000 } = {}) {
  const [data, nats] = await Promise.all([tempFolder(), connectNats(server.urls.tasks)]);
  const manager = await jetstreamManager(nats);
  await manager.streams.add({ name: streams.claims, subjects: [subjects.claim('*', '*', '*')] });
  const consumers = lanes.map((lane) => ({
    durable_name: poolConsumer(pool, lane),
    filter_subject: subjects.claim(pool, lane, '*'),
    ack_policy: AckPolicy.Explicit,
    ack_wait: nanos(leaseMs),
  }));
  const reports = new EventEmitter().setMaxListeners(0);
  const tasks = { beforeAnswer: async () => {} };
  nats.subscribe(subjects.pool(pool), {
    async callback(_error, message) {
      for (const { id, operation, input } of message.json<Envelope>().calls) {
        if (operation === 'open_pool')
          await Promise.all(consumers.map((consumer) => manager.consumers.add(streams.claims, consumer)));
        else await tasks.beforeAnswer().then(() => reports.emit((input as RunReport).task_id, input));
        message.respond(JSON.stringify({ outcomes: [{ id, result: {} }] }));
      }
    },
  });
  onTestFinished(() => nats.close().finally(() => removeTree(data)));

  const publish = (task: string, body: string, lane: Lane = 'http') =>
    jetstream(nats).publish(subjects.claim(pool, lane, task), body);
  let dispatched = 0;
  /** Sends the runs in one message. */
  function checkTogether(runs: DispatchedStep[][]): Promise<RunReport>[] {
    const gates = { modes: {}, waivers: [], scopes: [] };
    const dispatches = runs.map((steps): Dispatch => ({
      task_id: `task-${++dispatched}`,
      claim: 1,
      run: 1,
      pool,
      steps,
      gates,
      outward: false,
    }));
    const published = publish(dispatches[0]!.task_id, JSON.stringify(dispatches), laneOf(dispatches[0]!));
    return dispatches.map(async ({ task_id }) => (await Promise.all([once(reports, task_id), published]))[0][0]);
  }
  return {
    data,
    tasks,
    publish,
    unacknowledged: async (lane?: Lane) =>
      (await manager.consumers.info(streams.claims, poolConsumer(pool, lane))).num_ack_pending,

    /** Resolves with the worker's report. */
    check: (...steps: DispatchedStep[]) => checkTogether([steps])[0]!,
    checkTogether,

    async startWorker(settings: Record<string, string> = {}) {
      const port = await freePort();
      const env = {
        PATH: process.env.PATH,
        HOME: process.env.HOME,
        NATS_URL: server.urls[`verifier-${pool}`],
        COUNTERSIGN_POOL: pool,
        COUNTERSIGN_DATA: data,
        COUNTERSIGN_BWRAP: await findBubblewrap(),
        ...settings,
      };
      const worker = await startService({ name: 'verifier', port, env, log: join(data, 'log') });
      onTestFinished(() => worker.stop());
      await worker.until(() => worker.output().includes('"ready"'));
      const get = (path: string) => fetch(`http://127.0.0.1:${port}${path}`);
      return { ...worker, get };
    },
  };
}
