import { natsClient } from '@countersign/client/nats';
import { limits } from '@countersign/contracts/limits';
import { expect } from 'vitest';
import type { Stack } from '../support/stack';
import { CONTRACT } from '../support/tasks';

interface Crowd {
  /** Names its workers, its plans and its tasks' label. */
  name: string;
  workers: number;
  tasks: number;
  /** The replicas. Workers go to each in turn, and every third one uses NATS. */
  urls: string[];
}

/** Has workers, who are waiting before the first task exists, take and claim every task. Then it checks the log. */
export async function expectCrowdToShare(stack: Stack, { name, workers, tasks, urls }: Crowd) {
  const clients = await Promise.all(
    Array.from({ length: workers }, async (_, index) => {
      const { token } = await stack.actor(`${name}-${index}`, ['worker']);
      if (index % 3 < 2) return stack.client(token, urls[index % urls.length]);
      return natsClient({ url: stack.nats.urls.orchestrator, token, timeoutSeconds: 60 });
    }),
  );
  const told: { id: string; assignee: string }[] = [];
  const working = clients.map(async (client, index) => {
    while (told.length < tasks) {
      const task = await client.call('take_task', { labels: [name], wait: 1 });
      if (!task) continue;
      told.push({ id: task.id, assignee: `${name}-${index}` });
      await client.call('claim_done', { task_id: task.id, summary: 'Done' });
    }
  });
  const planning = async () => {
    for (let made = 0; made < tasks; made += limits.tasksPerPlan) {
      const entries = Array.from({ length: Math.min(limits.tasksPerPlan, tasks - made) }, (_, index) => ({
        ...CONTRACT,
        key: `${index}`,
        labels: [name],
        priority: index % 5,
      }));
      await stack.admin.call('apply_plan', { name: `${name}-${made}`, tasks: entries });
    }
  };
  await Promise.all([...working, planning()]).finally(() => Promise.all(clients.map((client) => client.close())));

  const { rows } = await stack.sql.query(
    `SELECT type, task_id AS id, actor AS assignee FROM countersign.events
      WHERE task_id LIKE $1 AND type IN ('task.assigned', 'claim.submitted', 'command.refused', 'claim.refused')`,
    [`${name}-%`],
  );
  const sorted = (takings: typeof told) => takings.map(({ id, assignee }) => `${id} ${assignee}`).sort();
  const logged = (type: string) => sorted(rows.filter((row) => row.type === type));
  expect([told.length, new Set(told.map(({ id }) => id)).size]).toEqual([tasks, tasks]);
  expect(logged('task.assigned')).toEqual(sorted(told));
  expect(logged('claim.submitted')).toEqual(sorted(told));
  expect([...logged('command.refused'), ...logged('claim.refused')]).toEqual([]);
  expect(new Set(told.map(({ assignee }) => assignee)).size).toBeGreaterThan(workers / 2);
  expect(await stack.admin.call('verify_audit', {}, { timeoutSeconds: 600 })).toMatchObject({ ok: true });
}
