import { type ChangeView, loadChange } from '@countersign/client/change/view';
import type { Client } from '@countersign/client/client';
import { waitingClaims } from '@countersign/client/describe-inbox';
import type { Inbox, WaitingClaim } from '@countersign/contracts/inbox';
import type { Task } from '@countersign/contracts/task';
import { withClient } from './connection';
import { UsageError } from './errors';
import { type OutputOptions, print } from './output';
import { renderChange, startOfChange } from './render/change';
import { renderTask } from './render/task';

const LINES_IN_INBOX = 120;
const INBOX_MARGIN = 2;

/** A pipe has no width, and this is what most pagers and logs show. */
const width = (): number => process.stdout.columns ?? 120;

function changeOf(client: Client, task: Task, number: number): Promise<ChangeView> {
  const claim = task.claims[number - 1];
  if (!claim) {
    const has = task.claims.length > 0 ? `no claim ${number}: its latest is ${task.claims.length}` : 'no claim yet';
    throw new UsageError(`${task.id} has ${has}.`);
  }
  return loadChange(task, claim, (digest) => client.call('get_artifact', { task_id: task.id, digest }));
}

/** `show --diff`. */
export function showChange(task_id: string, options: OutputOptions & { wait?: number; claim?: number }): Promise<void> {
  return withClient(async (client) => {
    const task = await client.call('get_task', { task_id, wait: options.wait });
    const claim = options.claim ?? task.claims.length;
    print(
      options,
      await changeOf(client, task, claim),
      (view) => `${renderTask(task)}\n\nThe change of claim ${claim}\n\n${renderChange(view, width())}`,
    );
  });
}

async function startOf(client: Client, { task: { id }, claim }: WaitingClaim): Promise<string> {
  try {
    const view = await changeOf(client, await client.call('get_task', { task_id: id }), claim);
    return startOfChange(
      renderChange(view, width() - INBOX_MARGIN),
      LINES_IN_INBOX,
      `countersign show ${id} --diff --claim ${claim}`,
    );
  } catch (error) {
    // One diff that cannot be read must not hide the rest of the inbox.
    return `The change could not be read: ${(error as Error).message}`;
  }
}

/** The start of the change of each waiting claim that names a commit. */
export const changesIn = (inbox: Inbox): Promise<Map<WaitingClaim, string>> =>
  withClient(async (client) => {
    const waiting = waitingClaims(inbox).filter(({ commit }) => commit);
    return new Map(await Promise.all(waiting.map(async (each) => [each, await startOf(client, each)] as const)));
  });
