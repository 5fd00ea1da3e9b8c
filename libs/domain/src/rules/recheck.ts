import type { RecordedResult } from '@countersign/contracts/claim';
import type { Task } from '@countersign/contracts/task';
import type { Decision } from '../decision';
import { builtOn, latest } from '../edges';
import { gapIn } from '../judgement';
import { openNotice, openNoticeOnce } from '../notices';
import { whyNotRun } from '../pools';
import { succeed } from '../succession';
import { link } from './create-task';

/** With the reconciler's backoff, about a minute and a half. */
const TRIES = 7;

function triesSoFar({ history }: Task): number {
  const since = history.findLastIndex(({ type }) => type === 'recheck.finished');
  return history.slice(since + 1).filter(({ type }) => type === 'recheck.started').length;
}

/** One that no pool may run ends at once. */
export function beginRecheck(decision: Decision, task: Task, run: number): void {
  decision.emit('recheck.started', task.id, { run });
  const fault = whyNotRun(decision.registry, task);
  if (fault === undefined) return;
  decision.emit('recheck.finished', task.id, { run, outcome: 'inconclusive' });
  noticeUnchecked(decision, task, '', fault);
}

/** Answers whether the result counts. A run that stays open is started again by the reconciler, as a lost one is. */
export function finishRecheck(decision: Decision, task: Task, run: number, result: RecordedResult): boolean {
  if (result.outcome === 'inconclusive' && triesSoFar(task) < TRIES) return false;
  decision.emit('recheck.finished', task.id, { run, outcome: result.outcome });
  if (result.outcome === 'inconclusive') noticeUnchecked(decision, task, ` in ${TRIES} runs`, gapIn(result));
  if (result.outcome === 'failed') recordRegression(decision, task, result);
  return true;
}

/** Rule 8. The day is the occasion, so a short interval does not flood an inbox. */
function noticeUnchecked(decision: Decision, { id }: Task, tries: string, why: string): void {
  const detail = `${id} could not be rechecked${tries}, so a regression would go unseen. It stays verified, and has no successor. ${why}`;
  openNoticeOnce(decision, { kind: 'regression', task_id: id, detail }, decision.now.slice(0, 'YYYY-MM-DD'.length));
}

function recordRegression(decision: Decision, task: Task, result: RecordedResult): void {
  decision.emit('task.regressed', task.id, { result });
  const existing = task.superseded_by && latest(decision, task.id, '/task_id');
  const successor = existing ? existing.id : decision.newTaskId();
  const next = existing ? `supersedes it, and is ${existing.status}` : 'is open to mend it';
  const detail = `${task.id} was verified and now fails; ${successor} ${next}. ${gapIn(result)}`;
  for (const { id } of [task, ...builtOn(decision, task)]) {
    openNotice(decision, { kind: 'regression', task_id: id, detail }, successor);
  }
  if (existing) return;
  const contract = succeed(decision, successor, {
    ...decision.task(task.id),
    deadline: undefined,
    depends_on: [],
  });
  link(decision, successor, contract);
}
