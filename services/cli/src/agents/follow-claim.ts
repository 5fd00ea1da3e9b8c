import type { Said } from '@countersign/client/claim-lines';
import type { Client } from '@countersign/client/client';
import { saySame } from '@countersign/contracts/criteria';
import { excerpt } from '@countersign/contracts/excerpt';
import { limits } from '@countersign/contracts/limits';
import type { Claim } from '@countersign/contracts/claim';
import type { Status, Task } from '@countersign/contracts/task';

const POLL_SECONDS = 2;
const RESTART_SECONDS = 20;

const WORKABLE: Status[] = ['pending', 'assigned', 'accepted', 'in_progress', 'blocked'];

export const isWorkable = ({ status }: Pick<Task, 'status'>): boolean => WORKABLE.includes(status);

/** An agent's last message, as the summary of its claim. */
export const summaryOf = (message: string | undefined): string =>
  excerpt(message?.replaceAll('\0', '').trim() || 'The agent gave no summary.', limits.textLength);

/** Whether an agent's lines add to an earlier claim, so that the same files are worth claiming again. */
export const saysMore = ({ kind, wrong_tests = [], criteria }: Said['fields'], earlier: Claim): boolean =>
  (kind !== undefined && kind !== earlier.kind) ||
  wrong_tests.some(({ test }) => !earlier.wrong_tests?.some((named) => named.test === test)) ||
  (criteria !== undefined && !saySame(criteria, earlier.criteria));

/** Waits for the verdict on a task's claim, but not for a person's or for a red branch, and not once `givesUp`. */
export async function followClaim(client: Client, claimed: Task, givesUp: (claim: Claim) => boolean): Promise<Task> {
  let task = claimed;
  for (;;) {
    const claim = task.claims.at(-1);
    if (task.status !== 'claimed' || !claim || claim.result || claim.deferred || givesUp(claim)) return task;
    task = await client.call('get_task', { task_id: task.id, wait: POLL_SECONDS }, { retrySeconds: RESTART_SECONDS });
  }
}
