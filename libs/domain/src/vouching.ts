import { Problem } from '@countersign/contracts/problem';
import type { Task } from '@countersign/contracts/task';

/** Why nobody should rely on a task's verdict now, if that is so. */
export function whyNotStanding({ id, status, regression, reverted }: Task): string | undefined {
  if (status !== 'verified') return `${id} is ${status}.`;
  if (reverted) return `${id} was verified, and ${reverted.commit} has reverted it since.`;
  return regression && `${id} was verified, and has regressed since.`;
}

export function requireStanding(task: Task): void {
  const fault = whyNotStanding(task);
  if (fault) throw new Problem('E_INVALID_STATE', `${fault} Only verified work is attested.`);
}

/** Whether a verifier ran the claimed commit's own files. It may have run only their merge with the branch, or with other tasks' work. */
export function judgedAsClaimed({ repository, claims }: Task): boolean {
  const result = claims.at(-1)?.result;
  if (!repository || !result) return false;
  // A result without a tree does not say whether there was a merge.
  return !result.merged && (repository.follow === undefined || result.tree !== undefined);
}

/** The latest commit at which the task's change was seen to land or to leave. */
export const lastMark = ({ landed, reverted }: Pick<Task, 'landed' | 'reverted'>): string | undefined =>
  (reverted ?? landed)?.commit;
