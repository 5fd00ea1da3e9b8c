import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { natsClient } from '@countersign/client/nats';
import type { CloudEvent } from '@countersign/contracts/event';
import { streams, subjects } from '@countersign/contracts/subjects';
import { signingKey, tokenId } from '@countersign/contracts/token';
import { connectNats } from '@countersign/messaging/connect';
import type { Outcomes } from '@countersign/messaging/envelope';
import { KEY_HEADER, SIGNATURE_HEADER, signMessage } from '@countersign/messaging/signing';
import { jetstream, jetstreamManager, type OrderedConsumerOptions } from '@nats-io/jetstream';
import { headers, type NatsConnection } from '@nats-io/transport-node';
import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { type TestActor, useStack } from '../support/stack';
import { codeOf, CONTRACT, createTask } from '../support/tasks';

const stack = useStack({ services: ['verifier'] });
let orchestrator: NatsConnection, operator: NatsConnection, builder: TestActor;

beforeAll(async () => {
  [orchestrator, operator] = await Promise.all([
    connectNats(stack.nats.urls.orchestrator),
    connectNats(stack.nats.urls.tasks),
  ]);
  builder = await stack.actor('builder', ['worker']);
});
afterAll(() => Promise.all([orchestrator.close(), operator.close()]));

async function overNats({ token }: TestActor, durable = false) {
  const client = await natsClient({ url: stack.nats.urls.orchestrator, token, durable });
  onTestFinished(() => client.close());
  return client;
}

function signed(subject: string, envelope: object, token = stack.admin.token, keyOf = token) {
  const body = Buffer.from(JSON.stringify({ issued_at: new Date().toISOString(), ...envelope }));
  const signature = headers();
  signature.set(KEY_HEADER, tokenId(keyOf));
  signature.set(SIGNATURE_HEADER, signMessage(signingKey(token), subject, body));
  return { body, headers: signature };
}

async function request({ body, headers }: Partial<ReturnType<typeof signed>>) {
  const { outcomes } = (
    await orchestrator.request(subjects.requests, body, { headers, timeout: 30_000 })
  ).json<Outcomes>();
  return outcomes.map((outcome) => ('problem' in outcome ? outcome.problem.code : 'ok')).join();
}

async function readEvents(count: number, options: Partial<OrderedConsumerOptions>) {
  const consumer = await jetstream(orchestrator).consumers.get(streams.events, options);
  const read = [];
  for await (const message of await consumer.consume()) if (read.push(message) === count) break;
  return read;
}

describe('by request and reply', () => {
  it('runs a whole life, and a waiting call holds back no other of its message', async () => {
    const [owner, worker] = await Promise.all([overNats(stack.admin), overNats(builder)]);
    const [checked, reviewed] = await Promise.all([
      createTask(owner, { verification_steps: [{ type: 'command', command: 'true' }] }),
      createTask(owner),
    ]);
    const waiting = worker.claimAndWait({ task_id: reviewed.id, summary: 'Done' });
    expect((await worker.claimAndWait({ task_id: checked.id, summary: 'Done' })).status).toBe('verified');
    expect(await codeOf(worker.call('verify', { task_id: reviewed.id, verdict: 'verified' }))).toBe('E_SELF_VERIFY');
    await owner.call('verify', { task_id: reviewed.id, verdict: 'verified' });
    expect((await waiting).status).toBe('verified');
  });

  it('answers more calls than fit one message', async () => {
    const owner = await overNats(stack.admin);
    const tasks = await Promise.all(
      Array.from({ length: 600 }, (_, index) =>
        createTask(owner, { title: `${index}`, description: 'word '.repeat(600) }),
      ),
    );
    expect(tasks.map(({ title }) => Number(title))).toEqual([...Array(600).keys()]);
  });

  it('refuses what is forged, altered, moved, stale or aimed at another subject', async () => {
    const calls = [{ id: 'k', operation: 'whoami' }];
    const good = signed(subjects.requests, { calls });
    expect(await request(good)).toBe('ok');
    for (const forged of [
      { body: good.body },
      { ...good, body: Buffer.from(good.body.toString().replace('"k"', '"j"')) },
      signed(subjects.requests, { calls }, builder.token, stack.admin.token),
      signed(subjects.commands, { calls }),
      signed(subjects.requests, { calls, issued_at: '2020-01-01T00:00:00Z' }),
    ]) {
      expect(await request(forged)).toBe('E_UNAUTHENTICATED');
    }
    expect(await request(signed(subjects.requests, { calls, reply_to: subjects.pool('default') }))).toBe('E_MALFORMED');
  });

  it('takes null for a field of the message that is not set', async () => {
    const calls = [{ id: 'k', operation: 'whoami', input: null, traceparent: null }];
    expect(await request(signed(subjects.requests, { calls, reply_to: null }))).toBe('ok');
  });

  it('answers any bytes and any JSON with a problem', async () => {
    const refused = async (message: Parameters<typeof request>[0]) => {
      expect(await request(message)).toMatch(/^E_(MALFORMED|VALIDATION|NOT_FOUND|FORBIDDEN)$/);
    };
    const garbage = fc.oneof(fc.uint8Array(), fc.json()).map((body) => ({ body: Buffer.from(body) }));
    const call = fc.record({
      id: fc.constant('k'),
      operation: fc.constantFrom('create_task', 'claim_done', 'report_run', '__proto__'),
      input: fc.jsonValue(),
    });
    await fc.assert(
      fc.asyncProperty(
        fc.oneof(
          garbage,
          call.map((call) => signed(subjects.requests, { calls: [call] })),
        ),
        refused,
      ),
      { seed: 4, numRuns: 150 },
    );
  });
});

it('runs the example orchestrator', async () => {
  const env = { ...process.env, NATS_URL: stack.nats.urls.orchestrator, COUNTERSIGN_TOKEN: stack.admin.token };
  const { stdout } = await promisify(execFile)(process.execPath, ['--import', 'tsx', 'examples/orchestrator.ts'], {
    env,
  });
  expect(stdout.trim().split('\n')).toEqual([
    'database: verified, 0 strikes',
    'api: in_progress, 1 strikes',
    'api: in_progress, 2 strikes',
    'api: escalated, 3 strikes',
    'api: the manager reads "3 claims that it was done were rejected."',
    'api: verified, 3 strikes',
    'website: verified, 0 strikes',
    '3 of 3 verified',
  ]);
});

describe('events', () => {
  it('are the stored texts, filtered by type and task, from any position', async () => {
    const { id: task_id, position } = await createTask(stack.admin);
    await builder.call('accept_task', { task_id });
    const { rows } = await stack.sql.query(
      'SELECT event FROM countersign.events WHERE position >= $1 ORDER BY position',
      [position],
    );
    const replayed = await readEvents(3, { opt_start_seq: position });
    expect(replayed.map((message) => message.string())).toEqual(rows.map(({ event }) => event));
    expect(replayed[0]?.headers?.get('Content-Type')).toBe('application/cloudevents+json');
    const [filtered] = await readEvents(1, { filter_subjects: subjects.event('task.accepted', task_id) });
    expect(filtered?.json()).toMatchObject({
      specversion: '1.0',
      type: 'task.accepted',
      subject: task_id,
      actor: 'builder',
    });
  });

  it('are all published again when their stream is lost', async () => {
    const published = operator.subscribe(subjects.event('task.created', 'after-the-loss'), { max: 1 });
    await (await jetstreamManager(operator)).streams.delete(streams.events);
    const { position } = await createTask(stack.admin, { id: 'after-the-loss' });
    for await (const message of published) expect(message.subject).toContain('after-the-loss');
    await expect
      .poll(async () => (await (await jetstreamManager(operator)).streams.info(streams.events)).state.last_seq, {
        timeout: 30_000,
      })
      .toBe(position);
    const all = await readEvents(position, {});
    expect(all.map((message) => Number(message.json<CloudEvent>().sequence))).toEqual(all.map(({ seq }) => seq));
  });
});

it.each([
  ['orchestrator', subjects.event('claim.verified', 't')],
  ['orchestrator', subjects.pool('default')],
  ['orchestrator', subjects.claim('default', 'http', 't')],
  ['orchestrator', subjects.reconciler],
  ['orchestrator', `$JS.API.CONSUMER.MSG.NEXT.${streams.claims}.pool-default`],
  ['orchestrator', `$JS.API.STREAM.DELETE.${streams.events}`],
  ['verifier-default', subjects.pool('gpu')],
  ['verifier-default', subjects.event('claim.verified', 't')],
  ['reconciler', subjects.pool('default')],
  ['reconciler', `$JS.API.STREAM.MSG.GET.${streams.claims}`],
  ['escalation', subjects.reconciler],
] as const)('the NATS user %s cannot publish to %s', async (user, subject) => {
  const connection = await connectNats(stack.nats.urls[user]!);
  onTestFinished(() => connection.close());
  await expect(connection.request(subject, '{}')).rejects.toThrow(/Permissions Violation/i);
});

it.each([subjects.claim('*', '*', '*'), '_INBOX.>', subjects.requests])(
  'an orchestrator cannot listen on %s',
  async (subject) => {
    const error = await new Promise((resolve) => orchestrator.subscribe(subject, { callback: resolve }));
    expect(String(error)).toMatch(/Permissions Violation/i);
  },
);

it('takes durable commands in order once tasks is back, past messages that it cannot use', async () => {
  const [owner, worker] = await Promise.all([overNats(stack.admin, true), overNats(builder, true)]);
  await stack.processes.tasks.stop();
  const stream = jetstream(orchestrator);
  const waiting = async () => (await (await jetstreamManager(operator)).streams.info(streams.commands)).state.messages;
  await stream.publish(subjects.commands, 'not JSON');
  const forged = signed(
    subjects.commands,
    { calls: [{ id: 'f', operation: 'create_task', input: { ...CONTRACT, id: 'forged' } }] },
    builder.token,
    stack.admin.token,
  );
  await stream.publish(subjects.commands, forged.body, forged);
  const created = createTask(owner, { id: 'durable' });
  await expect.poll(waiting).toBeGreaterThanOrEqual(3);
  const claimed = worker.call('claim_done', { task_id: 'durable', summary: 'Done', wait: 600 });

  await stack.start('tasks', { COUNTERSIGN_PORT: String(stack.processes.tasks.port) });
  expect([(await created).status, (await claimed).status]).toEqual(['pending', 'claimed']);
  expect(await codeOf(owner.call('get_task', { task_id: 'forged' }))).toBe('E_NOT_FOUND');
});
