import { openNotices } from '@countersign/contracts/open-notices';
import type { Parsed } from '@countersign/contracts/operations';
import { Problem } from '@countersign/contracts/problem';
import type { Status, Task } from '@countersign/contracts/task';
import { type Decision, invalid } from '../decision';
import { deadEndOf, escalateWaiters } from '../edges';
import { OPEN, requireOverseer, requireStatus, requireUnmoved, requireWorker } from '../guards';
import { STRIKES } from '../judgement';
import { assignTo } from './work';

export function cancelTask(decision: Decision, { task_id, reason, status_since }: Parsed<'cancel_task'>): Task {
  const task = decision.task(task_id);
  requireOverseer(decision, task, 'cancel it');
  requireStatus(task, OPEN, 'cancel');
  requireUnmoved(task, status_since);
  decision.emit('task.cancelled', task_id, { reason });
  escalateWaiters(decision, task_id);
  return decision.task(task_id);
}

/** Rule 7. There is no action that verifies. */
export function resolveEscalation(
  decision: Decision,
  { task_id, action, guidance, assignee, notice_id }: Parsed<'resolve_escalation'>,
): Task {
  const task = decision.task(task_id);
  requireOverseer(decision, task, 'resolve its escalation');
  requireStatus(task, ['escalated'], 'resolve');
  if (notice_id !== undefined && !openNotices(task, 'escalation').includes(notice_id))
    throw new Problem('E_INVALID_STATE', `${notice_id} is not the open escalation of ${task_id}. Read the task again.`);
  if (action === 'cancel' && assignee !== undefined) invalid('/assignee', 'goes only with resume or reassign');
  if (action === 'cancel') return cancelTask(decision, { task_id, reason: guidance });
  if (action === 'resume' && !guidance) invalid('/guidance', 'is required to resume: say what to do differently');
  if (action === 'reassign' && assignee === undefined) invalid('/assignee', 'is required to reassign');
  if (assignee !== undefined) requireWorker(decision, assignee);
  const deadEnd = deadEndOf(decision, task);
  if (deadEnd)
    invalid(
      '/action',
      `${task_id} still waits on ${deadEnd.id}, which is ${deadEnd.status}. Supersede that task, or drop the dependency`,
    );

  decision.emit('task.resumed', task_id, {
    status: resumedStatus(task),
    guidance: guidance ?? task.guidance,
    strike_limit: task.strikes + STRIKES,
  });
  if (assignee !== undefined) assignTo(decision, task_id, assignee);
  return decision.task(task_id);
}

function resumedStatus({ assignee, depends_on, waiting_on }: Task): Status {
  if (assignee === undefined) return 'pending';
  return depends_on.some((id) => waiting_on.includes(id)) ? 'assigned' : 'in_progress';
}
