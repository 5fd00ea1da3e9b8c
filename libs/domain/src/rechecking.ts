import type { Task } from '@countersign/contracts/task';

/** Why a task's steps are not run again, if that is so. */
export function whyNotRechecked(task: Task): string | undefined {
  const { id, status, recheck, regression, superseded_by } = task;
  if (!recheck) return `${id} has no recheck.`;
  if (status !== 'verified') return `${id} is ${status}, and only verified work is rechecked.`;
  if (regression) return `${id} has regressed, which ended its rechecks.`;
  return superseded_by && `${superseded_by} supersedes ${id}, and is rechecked in its place.`;
}
