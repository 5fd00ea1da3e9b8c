import type { DomainEvent } from '@countersign/contracts/event';
import type { BranchName, RedBranch } from '@countersign/contracts/red-branch';
import type { Task } from '@countersign/contracts/task';

/** What is known of a branch that has been red. */
export interface BranchState {
  red?: RedBranch;
  /** The repository's settings have changed since it was found red. */
  isResettled?: boolean;
  /** When it was last found green again, and at which tip. */
  mended?: { commit?: string; time: string };
  /** That of the latest event about it. */
  position: number;
}

export type Branches = Map<string, BranchState>;

/** No name of a repository has a space. */
export const keyOfBranch = ({ repository, branch }: BranchName): string => `${repository} ${branch}`;

export function evolveBranch(
  before: BranchState | undefined,
  { type, data, time, position }: DomainEvent & { type: 'branch.failed' | 'branch.mended' },
): BranchState {
  if (type === 'branch.mended') return { mended: { commit: data.commit, time }, position };
  return { mended: before?.mended, red: data, position };
}

/** Whether a claim was kept back by a branch that has since been mended, or has come to fail in another way. */
export function isReleased(branches: Branches, { repository, claims }: Task): boolean {
  const { status, deferred } = claims.at(-1) ?? {};
  if (!repository || status !== 'open' || !deferred) return false;
  const state = branches.get(keyOfBranch({ repository: repository.name, branch: deferred.branch }));
  return !state?.red || state.position > deferred.position;
}
