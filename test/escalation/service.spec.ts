import { serviceClient } from '@countersign/client/nats';
import { poolConsumer, streams, subjects } from '@countersign/contracts/subjects';
import { connectNats } from '@countersign/messaging/connect';
import { jetstream } from '@nats-io/jetstream';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { cli } from '../support/cli';
import { type RunningService, type TestActor, useStack } from '../support/stack';
import { SECRET, startReceiver } from './receiver';
import { assign, claim, eventually, httpStep, noticesOf, strike } from './scenes';

const stack = useStack({ pools: ['gpu'] });
const receiver = await startReceiver();
afterAll(receiver.stop);
let service: RunningService;
let planner: TestActor, lead: TestActor, builder: TestActor, auditor: TestActor;

beforeAll(async () => {
  const hook = (name: string, more = {}) => ({ name, url: `${receiver.url}/${name}`, secret: SECRET, ...more });
  const forLead = { kinds: ['escalation'], recipients: ['lead'] };
  receiver.answers['/moved'] = (response) => response.writeHead(307, { location: '/elsewhere' }).end();
  receiver.answers['/silent?key=classified'] = () => {};
  receiver.answers['/flaky'] = (response, { id }) =>
    response.writeHead(receiver.about('', '/flaky').filter((each) => each.id === id).length < 2 ? 503 : 200).end();
  service = await stack.start('escalation', {
    COUNTERSIGN_PUBLIC_URL: 'https://countersign.example/',
    COUNTERSIGN_WEBHOOKS: JSON.stringify([
      hook('silent', { ...forLead, url: `${receiver.url}/silent?key=classified` }),
      hook('moved', forLead),
      hook('flaky', forLead),
      hook('chat', { ...forLead, format: 'slack', secret: undefined }),
      hook('all'),
    ]),
    COUNTERSIGN_WEBHOOK_TIMEOUT: '1s',
    COUNTERSIGN_WEBHOOK_RETRIES: '50ms',
    COUNTERSIGN_WATCH_EVERY: '100ms',
    ...Object.fromEntries(['CLIMB', 'BLOCKED', 'POOL_DOWN'].map((name) => [`COUNTERSIGN_${name}_AFTER`, '200ms'])),
    ...Object.fromEntries(['REVIEW', 'APPROVAL'].map((name) => [`COUNTERSIGN_${name}_AFTER`, '500ms'])),
  });
  planner = await stack.actor('planner', ['assigner']);
  await stack.actor('director', ['viewer'], { manager: 'not-hired-yet' });
  lead = await stack.actor('lead', ['viewer'], { manager: 'director' });
  builder = await stack.actor('builder', ['worker'], { manager: 'lead' });
  auditor = await stack.actor('auditor', ['verifier']);
});

const noticeOf = async (subject: string, kind = 'escalation') =>
  (await noticesOf(stack, subject)).find((notice) => notice.kind === kind) ?? expect.unreachable(`no ${kind} notice`);

it.concurrent(
  'climbs through the managers, the assigner and the admins to the operator’s alert, with a signed webhook for each',
  async () => {
    const id = await assign(planner, builder);
    await strike(builder, auditor, id);
    const notice = await noticeOf(id);
    await eventually(() => expect(receiver.about(notice.id, '/all')).toHaveLength(5));
    const payloads = receiver.about(notice.id, '/all').map((each) => each.verified());
    expect(payloads.map(({ data }) => data.recipients)).toEqual([['lead'], ['director'], ['planner'], ['admin'], []]);
    expect(payloads[0]).toMatchObject({
      type: 'notice.escalation',
      data: {
        link: `https://countersign.example/#/inbox?notice=${notice.id}`,
        task: { id },
        rejections: { length: 3 },
      },
    });
    expect(new Set(receiver.about(notice.id, '/all').map((each) => each.id)).size).toBe(5);
    await eventually(async () => {
      const metrics = await (await fetch(`${service.url}/metrics`)).text();
      for (const name of ['open_notices', 'unrouted_notices', 'failed_deliveries'])
        expect(metrics).toMatch(new RegExp(`^countersign_escalation_${name}{kind="escalation"} [1-9]`, 'm'));
    });
  },
);

it.concurrent(
  'retries under one id, fails on a redirect or a timeout, and lists failures without their URLs',
  async () => {
    const id = await assign(planner, builder, { title: '<!channel> *now*' });
    await strike(builder, auditor, id, 3, '<@U1> <https://elsewhere.example|here>');
    const { deliveries } = await eventually(async () => {
      const failed = (await stack.admin.call('list_failed_deliveries', {})).deliveries.filter(
        (each) => each.task_id === id,
      );
      expect(failed.map(({ attempt }) => attempt)).toEqual([2, 2]);
      return { deliveries: failed };
    });
    expect(deliveries).toMatchObject([
      { webhook: 'moved', error: 'HTTP 307: redirects are not followed' },
      { webhook: 'silent', error: 'no answer within 1 s' },
    ]);
    expect(receiver.about(id, '/elsewhere')).toEqual([]);
    const [first, second, ...rest] = receiver.about(id, '/flaky');
    expect([second?.id, second?.verified(), rest]).toEqual([first?.id, first?.verified(), []]);
    expect(receiver.about(id, '/chat')).toHaveLength(1);

    const { stdout } = await cli(['deliveries'], { url: stack.url, token: stack.admin.token });
    expect(stdout).toContain('no answer within 1 s');
    const log = JSON.stringify(await stack.admin.call('list_events', { limit: 1000 }));
    for (const secret of ['classified', SECRET.slice(6), receiver.url])
      expect(stdout + log + stack.logs()).not.toContain(secret);
    await expect(lead.call('list_failed_deliveries', {})).rejects.toMatchObject({ code: 'E_FORBIDDEN' });
  },
);

it.concurrent(
  'tells of a missed deadline, a long block, and a review or approval left lying, once, and changes no state',
  async () => {
    const ids = {
      deadline: await assign(planner, builder, { deadline: new Date(Date.now() + 300).toISOString() }),
      blocked: await assign(planner, builder),
      review: await assign(planner, builder),
      approval: await assign(planner, builder, { stage: 'publish' }),
    };
    const notice_id = (await eventually(() => noticeOf(ids.deadline, 'deadline'))).id;
    await lead.call('acknowledge_notice', { notice_id });
    const acknowledged = await noticeOf(ids.deadline, 'deadline');

    await builder.call('block_task', { task_id: ids.blocked, reason: 'The staging database is gone.' });
    await claim(builder, ids.review);
    await claim(builder, ids.approval);
    await auditor.call('verify', { task_id: ids.approval, verdict: 'verified' });
    for (const [kind, id] of Object.entries(ids).slice(1))
      await eventually(async () => expect((await noticeOf(id, kind)).levels).toHaveLength(5));

    expect((await noticeOf(ids.blocked, 'blocked')).detail).toContain('The staging database is gone.');
    expect(await noticesOf(stack, ids.deadline)).toMatchObject([{ levels: acknowledged.levels }]);
    const tasks = await Promise.all(Object.values(ids).map((task_id) => planner.call('get_task', { task_id })));
    expect(tasks.map(({ status }) => status)).toEqual(['assigned', 'blocked', 'claimed', 'awaiting_approval']);
    await builder.call('start_task', { task_id: ids.blocked });
    expect(await noticesOf(stack, ids.blocked)).toMatchObject([{ closed_at: expect.any(String) }]);
    expect(await noticesOf(stack, 'default')).toEqual([]);
  },
);

it.concurrent(
  'opens one incident for a pool that is down, closes it when a worker pulls, and opens another when that dies',
  async ({ onTestFinished }) => {
    const worker = await connectNats(stack.nats.urls['verifier-gpu']!, { name: 'worker' });
    onTestFinished(() => worker.close());
    await serviceClient(worker, subjects.pool('gpu')).call('open_pool', {});
    for (let count = 0; count < 3; count++)
      await claim(builder, await assign(planner, builder, { pool: 'gpu', verification_steps: [httpStep('health')] }));
    await eventually(async () => expect((await noticeOf('gpu', 'pool_down')).levels[0]?.recipients).toEqual(['admin']));

    // Like a worker with no room for HTTP steps: it pulls only on the other lane, and the claims go on waiting.
    await (await jetstream(worker).consumers.get(streams.claims, poolConsumer('gpu'))).consume({ callback: () => {} });
    await eventually(async () =>
      expect(await noticesOf(stack, 'gpu')).toMatchObject([{ closed_at: expect.any(String) }]),
    );
    await worker.close();
    await eventually(async () =>
      expect((await noticesOf(stack, 'gpu')).map(({ closed_at }) => !closed_at)).toEqual([false, true]),
    );
  },
);
