import type { Client } from '@countersign/client/client';
import { streams } from '@countersign/contracts/subjects';
import { jetstreamManager } from '@nats-io/jetstream';
import type { NatsConnection } from '@nats-io/transport-node';
import pg from 'pg';
import type { Cluster } from '../cluster/cluster';
import type { Lifecycle } from '../load/history';
import { Subscriber } from '../load/subscriber';
import { checkHistory, checkStream } from './check';
import { LogSummary } from './log-summary';
import type { Violation } from './violation';

interface Scene {
  cluster: Cluster;
  admin: Client;
  nats: NatsConnection;
  history: Lifecycle[];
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

/** Gathers the evidence once the load has ended, and answers with every guarantee that it shows broken. */
export async function inspect({ cluster, admin, nats, history, subscriber, patienceMs }: Scene) {
  const log = new LogSummary();
  await readLog(cluster.databaseUrl, log);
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
    ...checkStream('A subscriber throughout', subscriber.heard, log, { last }),
    ...checkStream('A subscriber afterwards', latecomer.heard, log, { first: state.first_seq || 1, last }),
    ...crashes.map((detail): Violation => ({ of: 'no surprise', detail })),
  ];
  if (!audit.ok) violations.push({ of: 'chain sound', detail: `The audit found ${JSON.stringify(audit.fault)}` });
  return { log, violations };
}
