import { randomUUID } from 'node:crypto';
import { processesWith } from '@countersign/sandbox/testing/processes';
import { expect, it, vi } from 'vitest';
import { useStack } from '../support/stack';

const stack = useStack({ services: ['verifier'], env: { COUNTERSIGN_CONCURRENCY: '1' } });

/** Claims a task whose one step is this command. */
async function claim(command: string) {
  const maker = await stack.actor(`maker-${randomUUID()}`, ['worker']);
  const { id } = await stack.admin.call('create_task', {
    title: 'Roll out',
    acceptance_criteria: ['It runs.'],
    verification_steps: [{ type: 'command', command }],
  });
  await maker.call('claim_done', { task_id: id, summary: 'Rolled out.' });
  return id;
}

async function claimHanging() {
  const mark = randomUUID();
  const task_id = await claim(`name=${mark}; exec -a "$name-runs" sleep 600`);
  return { task_id, processes: () => processesWith(`${mark}-runs`) };
}

const until = (check: () => unknown) => vi.waitUntil(check, 30_000);

it('frees the slot of a cancelled task, whether its run had started or not', async () => {
  const [running, queued] = [await claimHanging(), await claimHanging()];
  await until(() => running.processes().length > 0);
  for (const { task_id } of [queued, running]) await stack.admin.call('cancel_task', { task_id });

  const next = await stack.admin.call('get_task', { task_id: await claim('true'), wait: 30 });
  expect([next.status, running.processes(), queued.processes()]).toEqual(['verified', [], []]);
});

it('ends the run that an amendment replaces, and lets the new one run', async () => {
  const { task_id, processes } = await claimHanging();
  const first = await vi.waitUntil(() => processes()[0], 30_000);
  await stack.admin.call('add_steps', { task_id, verification_steps: [{ type: 'command', command: 'true' }] });

  await until(() => processes().some((each) => each !== first));
  expect(processes()).not.toContain(first);
  const { status, strikes, claims } = await stack.admin.call('get_task', { task_id });
  expect([status, strikes, claims[0]?.run]).toEqual(['claimed', 0, 2]);
  await stack.admin.call('cancel_task', { task_id });
});
