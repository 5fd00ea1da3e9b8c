import type { Dispatch } from '@countersign/contracts/run';
import { subjects } from '@countersign/contracts/subjects';
import { connectNats } from '@countersign/messaging/connect';
import { beforeAll, expect, it, onTestFinished } from 'vitest';
import { assign, asService } from '../escalation/scenes';
import { cli } from '../support/cli';
import { type TestActor, useStack } from '../support/stack';
import { CONTRACT, SECRET } from '../support/tasks';

// No verifier runs here: each test reports the runs itself.
const stack = useStack();
const commit = 'c'.repeat(40);
const repository = { name: 'shop', base: 'b'.repeat(40) };
const acceptance_criteria = ['Adds', 'Rounds', 'Mails'];
const hidden = { type: 'test' as const, command: 'make test', hidden: true };
let builder: TestActor;

const run = (actor: TestActor, ...args: string[]) => cli(args, { url: stack.url, token: actor.token });

beforeAll(async () => {
  builder = await stack.actor('builder', ['worker']);
  await stack.admin.call('register_repository', { name: repository.name, url: '/shop' });
});

it('carries criteria from the command line to the worker and the approver', async () => {
  const pool = await asService(stack, 'verifier-default');
  const verification_steps = [{ ...hidden, proves: [2] }];
  const task_id = await assign(stack.admin, builder, { repository, acceptance_criteria, verification_steps });
  const nats = await connectNats(stack.nats.urls.tasks);
  onTestFinished(() => nats.close());
  const queue = nats.subscribe(subjects.claim('default', 'sandbox', task_id), { max: 1 });
  await nats.flush();
  const said = ['--criterion', '1=a=b', '--criterion', '1=c', '--unmet', `3=It needs ${SECRET}`];
  await run(builder, 'claim', task_id, '-m', 'Done', '--commit', commit, ...said, '--wait', '0');

  const sent: Dispatch[] = [];
  for await (const message of queue) sent.push(...message.json<Dispatch[]>());
  expect(sent[0]).toMatchObject({
    steps: [{ proves: [2] }],
    criteria: { texts: acceptance_criteria, claimed: [{ number: 1, tests: ['a=b', 'c'] }, { number: 3 }] },
  });
  await pool.report(task_id, 1, { outcome: 'passed', steps: [{ name: 'step-1', status: 'passed' }] });

  for (const { stdout } of await Promise.all([run(stack.admin, 'inbox'), run(stack.admin, 'show', task_id)])) {
    for (const text of ['3. Mails', 'criteria_unproven', 'criterion 1 is shown by: a=b; c', '3 is unmet: It needs'])
      expect(stdout).toContain(text);
  }
  const task = await builder.call('get_task', { task_id });
  expect(task.status).toBe('awaiting_approval');
  for (const kept of [SECRET, 'proves']) expect(JSON.stringify(task)).not.toContain(kept);
  expect(await stack.admin.call('verify_audit', {})).toMatchObject({ ok: true });
});

it('says how an option is written', async () => {
  const { code, stderr } = await run(builder, 'claim', 't', '-m', 'Done', '--criterion', 'adds');
  expect([code, stderr]).toEqual([2, expect.stringContaining('"2=rounds up"')]);
});

it.each([
  { number: 1 },
  { number: 1, tests: 'a' },
  { number: '1', unmet: 'a' },
  { number: 1, tests: ['a'], unmet: 'b' },
  'a',
])('says what is expected in place of %j', (entry) =>
  expect(builder.call('claim_done', { task_id: 't', summary: 's', criteria: [entry as never] })).rejects.toThrow(
    '/criteria/0: must be {number, tests: [names]} or {number, unmet: reason}',
  ),
);

it('checks what a hidden step proves', () =>
  expect(
    stack.admin.call('create_task', { ...CONTRACT, verification_steps: [{ ...hidden, proves: [9] }] }),
  ).rejects.toThrow('/verification_steps/0/proves/0: there is no criterion 9'));
