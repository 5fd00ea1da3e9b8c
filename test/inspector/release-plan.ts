import type { Client } from '@countersign/client/client';

const TASKS: [key: string, title: string, command: string, ...after: string[]][] = [
  ['schema', 'Add the subscriptions table', 'true'],
  ['prices', 'Load the price list', 'true'],
  ['api', 'Serve subscriptions', 'sleep 900', 'schema'],
  ['billing', 'Bill on the first of the month', 'false', 'schema', 'prices'],
  ['portal', 'Let customers change plans', 'true', 'api'],
  ['dunning', 'Retry failed payments', 'true', 'billing'],
  ['emails', 'Announce the prices', 'true', 'prices'],
  ['launch', 'Open subscriptions to all', 'true', 'portal', 'dunning', 'emails'],
  ['faq', 'Answer common questions', 'true'],
];

/** A plan that is under way: two tasks are verified, one is struck, and one claim goes on running. */
export async function seedReleasePlan(lead: Client, builder: Client & { name: string }) {
  const tasks = TASKS.map(([key, title, command, ...depends_on]) => ({
    ...{ key, title, depends_on, assignee: builder.name, acceptance_criteria: ['Its check passes'] },
    verification_steps: [{ type: 'command', name: 'check', command }],
  }));
  await lead.call('apply_plan', { name: 'subscriptions', tasks });
  for (const key of ['schema', 'prices', 'billing', 'api'])
    await builder.call('claim_done', {
      task_id: `subscriptions-${key}`,
      summary: 'Done.',
      wait: key === 'api' ? 3 : 60,
    });
}
