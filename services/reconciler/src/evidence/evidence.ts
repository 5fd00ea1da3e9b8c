import type { WatchedTask } from '@countersign/contracts/operations/reconciler';
import type { Action } from '../sweep';

export interface Evidence {
  /** Strong evidence names the task and is newer than it. */
  strength: 'artifact' | 'trailer' | 'weak';
  /** Tells this piece from any other, and reads well after "found". It never quotes a file's content. */
  found: string;
  commit?: string;
}

/** More of a file than this is not read in search of a task's id. */
export const ARTIFACT_BYTES = 1024 * 1024;

/** A worker at work leaves evidence with every commit, so a person hears only of the first. */
const WHILE_IN_PROGRESS = 'evidence while the task was in progress';

/** An id holds no character that is special in a pattern. `deploy-1` is not named by `deploy-12`. */
export const namesTask = (text: string, id: string): boolean => new RegExp(`(?<![\\w-])${id}(?![\\w-])`).test(text);

/** What to do about a task's evidence, if any of it is new. */
export function actionFor(
  { id: task_id, status, evidence_seen = [] }: WatchedTask,
  all: Evidence[],
): Action | undefined {
  const flag = (found: string, detail: string): Action => ({
    operation: 'flag_evidence',
    input: { task_id, found, detail },
    reason: detail,
  });
  const unseen = all.filter(({ found }) => !evidence_seen.includes(found));
  const strong = unseen.find(({ strength }) => strength !== 'weak');
  const best = strong ?? unseen[0];
  if (!best) return undefined;
  if (status === 'in_progress') {
    // Flagged under another name, so that the same evidence can still make a claim once the task is blocked.
    if (evidence_seen.includes(WHILE_IN_PROGRESS)) return undefined;
    return flag(WHILE_IN_PROGRESS, `The task is still in progress, and the reconciler found ${best.found}.`);
  }
  if (!strong) return flag(best.found, `The reconciler found ${best.found}. That is too weak to claim the task on.`);
  const { found, commit } = strong;
  const operation = strong.strength === 'artifact' ? 'close_on_artifact' : 'file_claim';
  return { operation, input: { task_id, found, commit }, reason: `Found ${found}.` };
}
