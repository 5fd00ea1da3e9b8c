import type { Task } from '@countersign/contracts/task';

/**
 * Why a task's steps are not run again, if that is so. A superseded task is rechecked while its own commit is on the
 * branch, or a maker could shed the recheck by superseding their work and then merging it.
 */
export function whyNotRechecked(task: Task): string | undefined {
  const { id, status, recheck, regression, superseded_by, landed, reverted } = task;
  if (!recheck) return `${id} has no recheck.`;
  if (status !== 'verified') return `${id} is ${status}, and only verified work is rechecked.`;
  if (!superseded_by || (landed && !reverted && !regression)) return undefined;
  return `${id} is not rechecked any more: ${superseded_by} supersedes it.`;
}
