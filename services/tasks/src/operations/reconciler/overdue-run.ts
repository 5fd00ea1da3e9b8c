import type { OverdueRun } from '@countersign/contracts/operations/reconciler';
import type { Task } from '@countersign/contracts/task';
import { type Branches, isReleased } from '@countersign/domain/branches';
import { openRun } from '@countersign/domain/dispatch';

/** The time that a dispatch gets to reach its queue. It doubles with each run in a row that came to nothing. */
export const DISPATCH_MS = 1500;
const LONGEST_PAUSE_MS = 120_000;

function restartsInARow({ claims, history }: Task, recheck: boolean): number {
  if (!recheck) return claims.at(-1)?.retries ?? 0;
  const rechecks = history.filter(({ type }) => type.startsWith('recheck.'));
  return rechecks.length - 2 - rechecks.findLastIndex(({ type }) => type === 'recheck.finished');
}

/** The run that may be started again now, unless it turns out to be in its queue. */
export function overdueRun(
  task: Task,
  now: number,
  branches: Branches = new Map(),
  hasPool = true,
): OverdueRun | undefined {
  const about = { task_id: task.id, pool: task.pool };
  const claim = task.claims.at(-1);
  // Without its pool, a claim has nothing to gain from its branch being mended.
  const isStranded = !hasPool && claim?.status === 'open' && claim.deferred !== undefined;
  if (claim && (isStranded || isReleased(branches, task)))
    return { ...about, claim: claim.number, run: claim.run, inconclusive: true };
  if (claim?.status === 'open' && claim.inconclusive) {
    const due = Date.parse(claim.inconclusive.retry_at) <= now;
    return due ? { ...about, claim: claim.number, run: claim.run, inconclusive: true } : undefined;
  }
  const open = openRun(task);
  if (!open) return undefined;
  const pause = Math.min(DISPATCH_MS * 2 ** restartsInARow(task, open.recheck ?? false), LONGEST_PAUSE_MS);
  if (Date.parse(open.started_at) + pause > now) return undefined;
  return { ...about, claim: open.claim, run: open.run, inconclusive: false };
}
