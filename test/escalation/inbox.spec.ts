import { describeOutcome } from '@countersign/client/describe';
import { describeInbox } from '@countersign/client/describe-inbox';
import { natsClient } from '@countersign/client/nats';
import { Inbox } from '@countersign/contracts/inbox';
import type { Reach } from '@countersign/domain/inbox-reach';
import { approvalsFor, noticesFor, reviewsFor } from '@countersign/tasks/store/notices/inbox';
import { withTables } from '@countersign/tasks/store/reads';
import { beforeAll, expect, it, onTestFinished } from 'vitest';
import { cli } from '../support/cli';
import { type TestActor, useStack } from '../support/stack';
import { copyTask } from './copy-task';
import { asService, assign, claim, httpStep, noticesOf, strike } from './scenes';

// No escalation service runs here: an inbox does not depend on one.
const stack = useStack();
let planner: TestActor, lead: TestActor, builder: TestActor, auditor: TestActor, teammate: TestActor;

beforeAll(async () => {
  planner = await stack.actor('planner', ['assigner']);
  lead = await stack.actor('lead', ['viewer']);
  builder = await stack.actor('builder', ['worker', 'verifier'], { manager: 'lead', team: 'web' });
  teammate = await stack.actor('teammate', ['worker', 'verifier'], { team: 'web' });
  auditor = await stack.actor('auditor', ['verifier']);
});

async function inbox(actor: TestActor, task: string, all?: boolean) {
  const { notices, approvals, reviews } = Inbox.parse(await actor.call('get_inbox', { all }));
  const about = (item: { task?: { id: string } }) => item.task?.id === task;
  return { notice: notices.find(about), approval: approvals.find(about), review: reviews.find(about) };
}
const run = (actor: TestActor, ...args: string[]) => cli(args, { url: stack.url, token: actor.token });

it('shows the manager the verifiers’ output for every strike along the chain, and of a hidden step only the name', async () => {
  const pool = await asService(stack, 'verifier-default');
  const verification_steps = [httpStep('health'), httpStep('held-out', { hidden: true })];
  const chain: string[] = [];
  for (const status of [500, 502, 503]) {
    const id = await assign(planner, builder, { verification_steps, on_rejection: 'close', supersedes: chain.at(-1) });
    chain.push(id);
    await claim(builder, id);
    await pool.report(id, 1, {
      steps: [
        { name: 'health', status: 'failed', expected: '200', actual: `status ${status}\u001b[2J`, log: 'the log' },
        { name: 'held-out', status: 'failed', expected: 'classified', actual: 'classified', log: 'classified' },
      ],
    });
  }
  const id = chain[2]!;
  const { notice } = await inbox(lead, id);
  expect(notice).toMatchObject({ reason: 'strikes', actions: ['resume', 'reassign', 'cancel', 'acknowledge'] });
  expect(notice!.rejections).toMatchObject(
    chain.map((task_id, index) => ({ task_id, strike: index + 1, logs: [{ step: 'health' }] })),
  );
  expect(JSON.stringify(notice)).not.toMatch(/classified|All is well/);

  const { stdout } = await run(lead, 'inbox');
  expect(stdout).toMatch(
    /^Escalated: .*Cause: 3 claims.*To do: .*Strike 1.*500.*held-out.*Strike 2.*502.*Strike 3.*503/s,
  );
  expect(stdout).not.toContain('\u001b');

  expect((await inbox(planner, id)).notice).toBeUndefined();
  expect((await inbox(planner, id, true)).notice).toBeDefined();
  expect((await inbox(auditor, id, true)).notice).toBeUndefined();

  expect((await run(lead, 'acknowledge', notice!.id)).stdout).toContain('lead acknowledged');
  expect((await inbox(lead, id)).notice?.actions).toEqual(['resume', 'reassign', 'cancel']);
  const resolved = await run(lead, 'resolve', id, 'resume', '--guidance', 'Start the server.');
  expect(resolved.stdout).toContain('escalates again at strike 6');
  expect((await inbox(lead, id)).notice).toBeUndefined();
  expect((await lead.call('get_inbox', { notice_id: notice!.id })).notices).toMatchObject([{ actions: [] }]);
});

it('shows nothing to a maker, even one who is an admin and the assigner', async () => {
  const owner = await stack.actor('owner', ['admin']);
  const id = await assign(owner, owner);
  await strike(owner, auditor, id);
  const [{ id: notice_id } = expect.unreachable()] = await noticesOf(stack, id);
  expect((await inbox(owner, id, true)).notice).toBeUndefined();
  await expect(owner.call('get_inbox', { notice_id })).rejects.toMatchObject({ code: 'E_FORBIDDEN' });
  await expect(owner.call('acknowledge_notice', { notice_id })).rejects.toMatchObject({ code: 'E_CONTRACT_LOCKED' });
  expect((await inbox(stack.admin, id)).notice?.id).toBe(notice_id);
});

it('shows the findings of the last refusal when refusals escalate', async () => {
  const task_id = await assign(planner, builder);
  const evidence = [{ kind: 'build', text: 'src/a.c:1:1: warning: unused variable' }];
  for (let count = 0; count < 10; count++)
    await expect(builder.call('claim_done', { task_id, summary: 'Done.', evidence })).rejects.toThrow('refused');
  expect((await inbox(lead, task_id)).notice).toMatchObject({
    reason: 'refusals',
    refusal: expect.stringContaining('warnings_found'),
  });
});

it('offers a review once its steps have passed, to those who may judge it', async () => {
  const pool = await asService(stack, 'verifier-default');
  const ids = {
    plain: await assign(planner, builder),
    soft: await assign(planner, builder, { verification_steps: [httpStep('speed', { soft: true })] }),
    outward: await assign(planner, builder, { stage: 'publish' }),
    both: await assign(planner, builder, {
      verify_by: 'both',
      verification_steps: [httpStep('health', { soft: false })],
    }),
    steps: await assign(planner, builder, { verification_steps: [httpStep('health')] }),
  };
  for (const id of Object.values(ids)) await claim(builder, id);
  const offered = async (actor: TestActor) => {
    const { reviews } = await actor.call('get_inbox', {});
    return reviews.map(({ task }) => Object.entries(ids).find(([, id]) => id === task.id)?.[0]);
  };
  expect(await offered(auditor)).toEqual(['plain', 'soft', 'outward']);
  expect((await stack.sql.query('SELECT FROM countersign.tasks WHERE awaits_review')).rowCount).toBe(3);
  await pool.report(ids.both, 1, { outcome: 'passed', steps: [{ name: 'health', status: 'passed' }] });
  expect(await offered(auditor)).toEqual(['plain', 'soft', 'outward', 'both']);
  expect(await offered(teammate)).toEqual(['plain', 'soft', 'both']);
  expect(await offered(planner)).toEqual(['plain', 'soft', 'outward', 'both']);
  expect(await offered(builder)).toEqual([]);
  expect(await offered(lead)).toEqual([]);
  expect(await teammate.call('get_inbox', { limit: 2 })).toMatchObject({ reviews: { length: 2 }, more: true });
});

it('offers an approval, with its disclosures, to the assigner and the manager', async () => {
  const task_id = await assign(planner, builder, { stage: 'publish' });
  await claim(builder, task_id);
  await auditor.call('verify', { task_id, verdict: 'verified' });
  const approval = { disclosures: [{ code: 'no_provenance' }], actions: ['approve', 'reject'] };
  for (const actor of [planner, lead, stack.admin]) expect(await inbox(actor, task_id)).toMatchObject({ approval });
  for (const actor of [builder, auditor]) expect((await inbox(actor, task_id)).approval).toBeUndefined();
});

it('prints commands that run as they stand', async () => {
  const task_id = await assign(planner, builder, { stage: 'publish' });
  await claim(builder, task_id);
  for (const [actor, command] of [
    [auditor, 'verify'],
    [planner, 'approve'],
  ] as const) {
    const [line = ''] = new RegExp(`${command} ${task_id} .*`).exec((await run(actor, 'inbox')).stdout) ?? [];
    expect(await run(actor, ...line.split(' '))).toMatchObject({ code: 0, stderr: '' });
  }
  expect(await planner.call('get_task', { task_id })).toMatchObject({ status: 'verified' });
});

it('prints commands that are refused once their claim or escalation has moved on', async () => {
  const task_id = await assign(planner, builder);
  const printed = async (pattern: string) =>
    new RegExp(`countersign (${pattern}.*)`)
      .exec((await run(planner, 'inbox', '--task', task_id)).stdout)![1]!
      .split(' ');
  await claim(builder, task_id);
  const verify = await printed('verify');
  await planner.call('grant_waiver', { task_id, code: 'warnings_found', reason: 'Known.' });
  expect((await run(planner, ...verify)).stderr).toContain('Run 1 is not the latest check of claim 1');

  await auditor.call('verify', { task_id, verdict: 'rejected', notes: 'No header.' });
  await strike(builder, auditor, task_id, 2);
  const resume = await printed('resolve');
  expect(await run(planner, ...resume)).toMatchObject({ code: 0 });
  await strike(builder, auditor, task_id);
  expect((await run(planner, ...resume)).stderr).toContain('is not the open escalation');
  const nats = await natsClient({ url: stack.nats.urls.orchestrator, token: planner.token });
  onTestFinished(() => nats.close());
  const notice_id = resume[resume.indexOf('--notice') + 1];
  await expect(nats.call('resolve_escalation', { task_id, action: 'cancel', notice_id })).rejects.toThrow(
    'is not the open',
  );

  // The guidance outlasts a second escalation and a reassignment that gives none, also when the log is replayed.
  expect((await inbox(lead, task_id)).notice?.guidance).toBe('TEXT');
  const reassigned = await planner.call('resolve_escalation', { task_id, action: 'reassign', assignee: 'teammate' });
  expect(describeOutcome(reassigned)).toContain('The manager’s guidance: TEXT');
  await planner.call('cancel_task', { task_id, reason: 'Retired.' });
  expect(describeOutcome(await lead.call('get_task', { task_id }))).toContain('It is cancelled, by planner: Retired.');
  expect(await stack.admin.call('verify_audit', {})).toMatchObject({ ok: true });
});

it('pages through every list, and gives each item once', async () => {
  const service = await asService(stack, 'escalation');
  for (let count = 0; count < 3; count++) {
    const task_id = await assign(stack.admin, builder, { stage: 'publish' });
    await service.call('open_notice', { kind: 'deadline', task_id, occasion: '', detail: 'Late.' });
    await claim(builder, task_id);
    await auditor.call('verify', { task_id, verdict: 'verified' });
  }
  const whole = await stack.admin.call('get_inbox', { all: true });
  const pages = [await stack.admin.call('get_inbox', { all: true, limit: 2 })];
  for (let cursor; (cursor = pages.at(-1)!.next_cursor);)
    pages.push(await stack.admin.call('get_inbox', { all: true, limit: 2, cursor }));
  for (const list of ['notices', 'approvals', 'reviews'] as const) {
    expect(whole[list].length).toBeGreaterThan(2);
    expect(pages.flatMap((page): unknown[] => page[list])).toEqual(whole[list]);
  }
  const noticed = await stack.admin.call('get_inbox', { notice_id: whole.notices.at(-1)!.id });
  for (const inbox of [noticed, whole])
    expect(describeInbox(inbox).split(`To approve: ${noticed.notices[0]!.task_id},`)).toHaveLength(2);
  await expect(stack.admin.call('get_inbox', { cursor: '7' })).rejects.toThrow('next_cursor of an earlier page');
});

it('finds an inbox by index, however many claims wait for their pool', async () => {
  await claim(builder, await assign(planner, builder, { id: 'queued', verification_steps: [httpStep('health')] }));
  await copyTask(stack.sql, 'queued', 3000, []);
  await stack.sql.query('ANALYZE countersign.tasks, countersign.notices');
  const reach: Reach = { name: 'admin', administers: 'all', reviews: 'all', oversees: [] };
  for (const page of [reviewsFor(reach), approvalsFor(reach), noticesFor(reach, false, true)]) {
    const { text, values } = page(0, 51);
    const plan = JSON.stringify(
      (await stack.sql.query(`EXPLAIN ANALYZE ${withTables(text, ['default', '_'])}`, values)).rows,
    );
    expect(plan).toMatch(/(using|Index Scan on) tasks_(awaiting_review|by_status|pkey)/);
    expect(plan).not.toMatch(/Seq Scan on tasks|Removed by Filter: \d{3}/);
  }
});
