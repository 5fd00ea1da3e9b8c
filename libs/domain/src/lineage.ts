import type { Task } from '@countersign/contracts/task';
import type { Decision } from './decision';

/** A task and those that it supersedes, oldest first. A regression begins new work, so the chain ends there. */
export function triesAtTheWork(decision: Decision, task: Task): Task[] {
  const before = task.supersedes === undefined ? undefined : decision.task(task.supersedes);
  return before && !before.regression ? [...triesAtTheWork(decision, before), task] : [task];
}
