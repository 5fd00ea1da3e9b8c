import type { Task } from '@countersign/contracts/task';

/** All that must hold of a task for its verdict to count for every commit with the files that it judged. */
const CONDITIONS: ((task: Task) => boolean)[] = [
  ({ status }) => status === 'verified',
  // Without a run, no verifier fetched the commit.
  ({ claims }) => claims.at(-1)?.result !== undefined,
  ({ regression }) => regression === undefined,
];

export const vouchesForItsFiles = (task: Task): boolean => CONDITIONS.every((holds) => holds(task));

/** A claim on a followed branch is judged as merged, so its commit's own files may never have run. */
export const judgedAsClaimed = ({ repository }: Task): boolean => repository?.follow === undefined;
