import type { Client } from '@countersign/client/client';
import type { Input } from '@countersign/contracts/operations';
import { withClient } from './connection';
import { STILL_OPEN } from './errors';
import { type OutputOptions, print } from './output';
import { renderTask } from './render/task';

export type TakeOptions = OutputOptions & Input<'take_task'>;

/** Someone who has just created a task, and is handed none, should hear why. */
export async function whyNoTask(client: Client, { labels, project }: Input<'take_task'>): Promise<string> {
  const { tasks } = await client.call('list_tasks', { status: 'pending', ready: true, labels, project, limit: 1 });
  if (!tasks[0]) return 'No task is ready.';
  return (
    `No task is ready for you. ${tasks[0].id} waits for another worker: you are handed no task that only you oversee, ` +
    'that has terms of yours which a maker may not set, or that is in a project where you are no worker.'
  );
}

export function take({ json, ...wish }: TakeOptions): Promise<void> {
  return withClient(async (client) => {
    const task = await client.call('take_task', wish);
    if (task) return print({ json }, task, renderTask);
    const why = await whyNoTask(client, wish);
    print({ json }, null, () => why);
    process.exitCode = STILL_OPEN;
  });
}
