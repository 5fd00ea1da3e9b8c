import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { subjects } from '@countersign/contracts/subjects';
import { tokenId } from '@countersign/contracts/token';
import { connectNats } from '@countersign/messaging/connect';
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import { parse } from 'yaml';
import { seedFleet } from '../inspector/fleet';
import { expectWebhooksAreHeard, forgesAt } from '../support/idle-forge';
import { type Stack, startStack, type TestActor } from '../support/stack';
import { startPrometheus } from './prometheus';

interface Panel {
  title: string;
  datasource: { type: string; uid: string };
  targets: { expr?: string; rawSql?: string }[];
}
interface Span {
  name: string;
  traceId: string;
  spanId: string;
  parentSpanId: string;
}

const read = (path: string) => readFileSync(`deploy/${path}`, 'utf8');
const panels: Panel[] = readdirSync('deploy/grafana/dashboards').flatMap(
  (file) => JSON.parse(read(`grafana/dashboards/${file}`)).panels,
);
const queries = (kind: 'expr' | 'rawSql') =>
  panels.flatMap(({ title, targets }) =>
    targets.flatMap((target) => (target[kind] ? [[title, target[kind]] as const] : [])),
  );
const PATIENT = { timeout: 45_000, interval: 250 };

const spans: Span[] = [];
const collector = createServer(async (request, response) => {
  const { resourceSpans } = (await json(request)) as { resourceSpans: { scopeSpans: { spans: Span[] }[] }[] };
  spans.push(...resourceSpans.flatMap(({ scopeSpans }) => scopeSpans.flatMap((scope) => scope.spans)));
  response.end('{}');
});

let stack: Stack;
let prometheus: Awaited<ReturnType<typeof startPrometheus>>;
let lead: TestActor;
let builder: TestActor;

beforeAll(async () => {
  await once(collector.listen(0, '127.0.0.1'), 'listening');
  const endpoint = `http://127.0.0.1:${(collector.address() as AddressInfo).port}`;
  stack = await startStack({
    services: ['verifier', 'reconciler', 'escalation', 'forge'],
    env: {
      OTEL_EXPORTER_OTLP_ENDPOINT: endpoint,
      OTEL_BSP_SCHEDULE_DELAY: '200',
      COUNTERSIGN_FORGES: forgesAt(endpoint),
    },
  });
  await expectWebhooksAreHeard(stack.processes.forge.url);
  [prometheus, { lead, builder }] = await Promise.all([startPrometheus(stack), seedFleet(stack)]);
});

afterAll(async () => {
  await Promise.all([prometheus?.stop(), stack?.stop()]);
  collector.close();
});

const createCheckedTask = () =>
  lead.call('create_task', {
    title: 'Say ready',
    acceptance_criteria: ['It says ready'],
    verification_steps: [{ type: 'command', command: 'echo ready', expect: 'contains:ready' }],
  });

describe('the Postgres panels', () => {
  /** As Grafana's Postgres data source expands them. */
  const expand = (sql: string) =>
    sql
      .replace(/\$__timeFilter\((\w+)\)/g, "$1 BETWEEN now() - interval '7 days' AND now()")
      .replace(/\$__timeGroupAlias\((\w+), \$__interval\)/g, 'floor(extract(epoch from $1)/600)*600 AS "time"');

  /** With no more than `countersign migrate` grants Grafana's role. Roles span databases, so this one is rolled back. */
  async function asReader(sql: string) {
    const client = await stack.sql.connect();
    try {
      await client.query(`BEGIN; CREATE ROLE dashboard_reader; GRANT USAGE ON SCHEMA countersign_views TO dashboard_reader;
        GRANT SELECT ON ALL TABLES IN SCHEMA countersign_views TO dashboard_reader; SET LOCAL ROLE dashboard_reader`);
      return (await client.query(sql)).rows;
    } finally {
      await client.query('ROLLBACK').finally(() => client.release());
    }
  }

  it.each(queries('rawSql'))('%s has data', async (_, sql) => {
    const [row] = await asReader(expand(sql));
    expect(Object.values(row)[0]).not.toBeNull();
  });

  it('gives the share of false claims that the fleet made', async () => {
    const [, sql] = queries('rawSql').find(([title]) => title.startsWith('False'))!;
    expect((await asReader(expand(sql)))[0].share).toBeCloseTo(5 / 6);
  });

  it('shows a reader no table, no step and nothing of a token', async () => {
    await expect(asReader('SELECT FROM countersign.artifacts')).rejects.toThrow('permission denied');
    const views = await asReader(`SELECT viewname FROM pg_views WHERE schemaname = 'countersign_views'`);
    const visible = JSON.stringify(
      await Promise.all(views.map(({ viewname }) => stack.sql.query(`TABLE countersign_views.${viewname}`))),
    );
    expect(visible).toContain('Round partial refunds');
    for (const secret of [tokenId(lead.token), 'ledger-is-up', 'x-cache']) expect(visible).not.toContain(secret);
  });
});

describe('tracing', () => {
  it('gives one trace from the claim to the verdict, which its events carry to subscribers', async () => {
    const [traceId, callerSpan] = ['4bf92f3577b34da6a3ce929d0e0e4736', '00f067aa0ba902b7'];
    const { id } = await createCheckedTask();
    const nats = await connectNats(stack.nats.urls.tasks, { name: 'subscriber' });
    onTestFinished(() => nats.close());
    const verdicts = nats.subscribe(subjects.event('claim.verified', id), { max: 1 });
    await nats.flush();

    await fetch(`${stack.url}/v1/tasks/${id}/claims`, {
      method: 'POST',
      headers: { authorization: `Bearer ${builder.token}`, traceparent: `00-${traceId}-${callerSpan}-01` },
      body: JSON.stringify({ summary: 'It says ready.' }),
    });
    for await (const message of verdicts)
      expect(message.json()).toMatchObject({ traceparent: expect.stringContaining(traceId) });

    const childrenOf = (parent: string): object[] =>
      spans
        .filter((span) => span.traceId === traceId && span.parentSpanId === parent)
        .map(({ name, spanId }) => ({ [name]: childrenOf(spanId) }));
    await expect
      .poll(() => childrenOf(callerSpan), PATIENT)
      .toEqual([{ claim_done: [{ 'verify claim': [{ report_run: [] }] }] }]);
    const { events } = await lead.call('list_events', { task_id: id });
    const traced = events.filter(({ traceparent }) => traceparent?.includes(traceId)).map(({ type }) => type);
    expect(traced).toEqual(expect.arrayContaining(['claim.submitted', 'run.finished', 'claim.verified']));
  });
});

describe('the Prometheus panels', () => {
  beforeAll(async () => {
    await vi.waitUntil(async () => (await prometheus.query('up == 1')).length === 5, PATIENT);
    // A rate needs something to have happened between two scrapes.
    await builder.call('claim_done', { task_id: (await createCheckedTask()).id, summary: 'It says ready.', wait: 60 });
  });

  it.each(queries('expr'))('%s has data', async (_, expression) => {
    const numbers = async () =>
      (await prometheus.query(expression.replaceAll('$__rate_interval', '5m'))).filter(
        ({ value }) => value[1] !== 'NaN',
      );
    await expect.poll(numbers, PATIENT).not.toEqual([]);
  });

  it('raises the alert for a pool that no worker has ever joined', async () => {
    const pools = async () =>
      (await prometheus.query('ALERTS{alertname="CountersignPoolWithoutWorkers"}')).map(({ metric }) => metric.pool);
    await expect.poll(pools, PATIENT).toEqual(['gpu']);
  });

  it('raises the alert for a repository that the forge service cannot follow', async () => {
    const repositories = async () =>
      (await prometheus.query('ALERTS{alertname="CountersignForgeFailing"}')).map(({ metric }) => metric.repository);
    await expect.poll(repositories, PATIENT).toEqual(['unregistered']);
  });
});

it('alerts only on metrics that the services have', async () => {
  const scrapes = Object.values(stack.processes).map(async ({ url }) => (await fetch(`${url}/metrics`)).text());
  const declared = (await Promise.all(scrapes)).join('').match(/(?<=^# TYPE )\w+/gm);
  expect(declared).toEqual(expect.arrayContaining(read('prometheus/alerts.yml').match(/countersign_\w+/g)!));
});

it('provisions the data source of every panel', () => {
  const { datasources } = parse(read('grafana/provisioning/datasources/countersign.yml'));
  for (const { datasource } of panels) expect(datasources).toContainEqual(expect.objectContaining(datasource));
});
