import type { Landing, LandingCounts, Task } from './task';

/** Undefined for work that is not verified, that the reconciler does not follow, or whose successor is to land. */
export function landingOf(task: Task): Landing | undefined {
  const { status, repository, landed, reverted, superseded_by, combines, claims } = task;
  if (landed) return reverted ? 'reverted' : 'landed';
  if (status !== 'verified' || !repository || superseded_by || combines) return undefined;
  const { bundle, result } = claims.at(-1) ?? {};
  return !bundle && result?.base && result.changed_files?.length !== 0 ? 'unlanded' : undefined;
}

export const LANDING_WORDS: Record<Landing, string> = {
  landed: 'landed',
  unlanded: 'not landed',
  reverted: 'reverted',
};

export const LANDINGS = Object.keys(LANDING_WORDS) as Landing[];

/** Such as "3 landed, 1 not landed". Empty if there is nothing to count. */
export const describeLandings = (counts?: LandingCounts, show: (count: number) => string = String): string =>
  LANDINGS.flatMap((each) => (counts?.[each] ? `${show(counts[each])} ${LANDING_WORDS[each]}` : [])).join(', ');

/** What a list adds to a status, since `verified` alone does not say what became of the work. */
export function afterVerdict(task: Pick<Task, 'status' | 'superseded_by'> & { landing?: Landing }): string | undefined {
  if (task.landing) return LANDING_WORDS[task.landing];
  return task.status === 'verified' && task.superseded_by ? 'superseded' : undefined;
}

export const describeStatus = (task: Parameters<typeof afterVerdict>[0]): string =>
  [task.status, afterVerdict(task) ?? []].flat().join(', ');
