import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '@countersign/client/client';
import { streams } from '@countersign/contracts/subjects';
import { jetstreamManager } from '@nats-io/jetstream';
import type { NatsConnection } from '@nats-io/transport-node';
import pg from 'pg';
import type { Cluster } from '../cluster/cluster';
import type { Lifecycle } from '../load/history';
import type { PullRequests } from '../load/pull-requests';
import { Subscriber } from '../load/subscriber';
import type { Takers } from '../load/takers';
import { checkHistory, checkStream } from './check';
import { checkPullRequests } from './check-pull-requests';
import { checkQueue } from './check-queue';
import { LogSummary } from './log-summary';
import type { Violation } from './violation';

const LOOK_AGAIN_MS = 500;

interface Scene {
  cluster: Cluster;
  admin: Client;
  nats: NatsConnection;
  history: Lifecycle[];
  pullRequests: PullRequests;
  takers: Takers;
  subscriber: Subscriber;
  patienceMs: number;
}

/** Reads on from where the summary ends. */
async function readLog(databaseUrl: string, log: LogSummary): Promise<void> {
  const sql = new pg.Client(databaseUrl);
  await sql.connect();
  await sql.query('BEGIN');
  await sql.query(
    `DECLARE log CURSOR FOR SELECT event FROM countersign.events ORDER BY position OFFSET ${log.hashes.length}`,
  );
  for (let rows; (rows = (await sql.query('FETCH 5000 FROM log')).rows).length > 0;)
    for (const { event } of rows) log.add(event);
  await sql.end();
}

/** A forge cannot be waited on, so it is asked until it shows nothing wrong, or patience ends. */
async function inspectForge({ cluster, pullRequests, patienceMs }: Scene, log: LogSummary): Promise<Violation[]> {
  const started = Date.now();
  for (;;) {
    const shown = await Promise.all(pullRequests.history.map((sent) => pullRequests.read(sent)));
    // The log is read last, so it has the verdict behind every status that was rightly shown.
    await readLog(cluster.databaseUrl, log);
    const violations = [...checkPullRequests(shown, log)];
    // A run that could not fetch may be put off for longer than patience lasts.
    if (violations.length === 0 || Date.now() > Math.max(started, log.lastRetryAt) + patienceMs) return violations;
    await sleep(LOOK_AGAIN_MS);
  }
}

/** Gathers the evidence once the load has ended, and answers with every guarantee that it shows broken. */
export async function inspect(scene: Scene) {
  const { cluster, admin, nats, history, subscriber, patienceMs } = scene;
  const log = new LogSummary();
  const ofForge = await inspectForge(scene, log);
  const last = log.hashes.length;
  const latecomer = new Subscriber(nats);
  const [audit] = await Promise.all([
    admin.call('verify_audit', {}, { timeoutSeconds: 600 }),
    latecomer.stopAt(last, patienceMs).then(() => subscriber.stopAt(last, patienceMs)),
  ]);
  // The oldest events leave a stream that is full.
  const { state } = await (await jetstreamManager(nats, { checkAPI: false })).streams.info(streams.events);
  // Escalation goes on writing notices, and the subscribers may have heard those too.
  await readLog(cluster.databaseUrl, log);

  const crashes = cluster.members.flatMap((member) => member.crashes);
  const violations: Violation[] = [
    ...checkHistory(history, log),
    ...checkQueue(scene.takers.history, log),
    ...ofForge,
    ...checkStream('A subscriber throughout', subscriber.heard, log, { last }),
    ...checkStream('A subscriber afterwards', latecomer.heard, log, { first: state.first_seq || 1, last }),
    ...crashes.map((detail): Violation => ({ of: 'no surprise', detail })),
  ];
  if (!audit.ok) violations.push({ of: 'chain sound', detail: `The audit found ${JSON.stringify(audit.fault)}` });
  return { log, violations };
}
