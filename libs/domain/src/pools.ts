// Which pool a project's work goes to. A pool lends credentials, so a project runs nothing on one that it was not given.
import { Problem } from '@countersign/contracts/problem';
import { DEFAULT_PROJECT } from '@countersign/contracts/project';
import type { Job } from '@countersign/contracts/run';
import type { Task } from '@countersign/contracts/task';
import { invalid } from './decision';
import type { Registry } from './registry';
import { needsRun } from './steps';

type Pools = Pick<Registry, 'pools'>;

export const DEFAULT_POOL = 'default';

export const mayUse = ({ pools }: Pools, pool: string): boolean => pools.includes(pool);

/** The pool of work that names none. */
export const usualPool = ({ pools }: Pools): string => (pools.length === 1 && pools[0]) || DEFAULT_POOL;

/** It reads the same whether or not another project has a pool of that name. */
export function whyNotPool(registry: Pools, pool: string): string | undefined {
  if (mayUse(registry, pool)) return undefined;
  const own = registry.pools.length > 0 ? `It may use ${registry.pools.toSorted().join(', ')}` : 'It has none';
  return `The project may not use a pool ${pool}. ${own}, and an admin gives it one with \`countersign pool save\`.`;
}

/** The pool for a run that is asked for by name, or by none. */
export function poolFor(registry: Pools, named: string | undefined): string {
  const pool = named ?? usualPool(registry);
  const fault = whyNotPool(registry, pool);
  return fault === undefined ? pool : invalid('/pool', fault);
}

/** A task that only a reviewer judges needs no pool. */
export const whyNotRun = (registry: Pools, task: Task): string | undefined =>
  mayUse(registry, task.pool) || !needsRun(task)
    ? undefined
    : `${task.id} cannot be run. ${whyNotPool(registry, task.pool)}`;

export function requireRunnable(registry: Pools, task: Task): void {
  const fault = whyNotRun(registry, task);
  if (fault) throw new Problem('E_FORBIDDEN', fault);
}

/** The pool that saw a branch fail looks at it again, or else another, since claims wait until one has. */
export const poolForBranch = (registry: Pools, { pool }: { pool: string }): string | undefined =>
  [pool, DEFAULT_POOL, ...registry.pools].find((each) => mayUse(registry, each));

export const jobIn = (project: string): Job => (project === DEFAULT_PROJECT ? {} : { project });
