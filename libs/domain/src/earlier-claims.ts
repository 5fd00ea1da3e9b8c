import type { Claim } from '@countersign/contracts/claim';
import type { Task } from '@countersign/contracts/task';
import type { Decision } from './decision';

/** The claims on a task and on those that it supersedes, oldest first. A regression begins new work, so they end there. */
export function claimsInLineage(decision: Decision, task: Task): Claim[] {
  const before = task.supersedes === undefined ? undefined : decision.task(task.supersedes);
  return before && !before.regression ? [...claimsInLineage(decision, before), ...task.claims] : task.claims;
}
