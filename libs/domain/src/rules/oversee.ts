import type { Parsed } from '@countersign/contracts/operations';
import type { Status, Task } from '@countersign/contracts/task';
import { type Decision, invalid } from '../decision';
import { deadEndOf, escalateWaiters } from '../edges';
import { OPEN, requireOverseer, requireStatus, requireWorker } from '../guards';
import { STRIKES } from '../judgement';
import { assignTo } from './work';

export function cancelTask(decision: Decision, { task_id, reason }: Parsed<'cancel_task'>): Task {
  const task = decision.task(task_id);
  requireOverseer(decision, task, 'cancel it');
  requireStatus(task, OPEN, 'cancel');
  decision.emit('task.cancelled', task_id, { reason });
  escalateWaiters(decision, task_id);
  return decision.task(task_id);
}

/** Rule 7. There is no action that verifies. */
export function resolveEscalation(
  decision: Decision,
  { task_id, action, guidance, assignee }: Parsed<'resolve_escalation'>,
): Task {
  const task = decision.task(task_id);
  requireOverseer(decision, task, 'resolve its escalation');
  requireStatus(task, ['escalated'], 'resolve');
  if (action !== 'reassign' && assignee !== undefined) invalid('/assignee', 'goes only with the action reassign');
  if (action === 'cancel') return cancelTask(decision, { task_id, reason: guidance });
  if (action === 'resume' && !guidance) invalid('/guidance', 'is required to resume: say what to do differently');
  if (action === 'reassign') requireWorker(decision, assignee ?? invalid('/assignee', 'is required to reassign'));
  const deadEnd = deadEndOf(decision, task);
  if (deadEnd)
    invalid(
      '/action',
      `${task_id} still waits on ${deadEnd.id}, which is ${deadEnd.status}. Supersede that task, or drop the dependency`,
    );

  decision.emit('task.resumed', task_id, {
    status: resumedStatus(task),
    guidance,
    strike_limit: task.strikes + STRIKES,
  });
  if (assignee !== undefined) assignTo(decision, task_id, assignee);
  return decision.task(task_id);
}

function resumedStatus({ assignee, depends_on, waiting_on }: Task): Status {
  if (assignee === undefined) return 'pending';
  return depends_on.some((id) => waiting_on.includes(id)) ? 'assigned' : 'in_progress';
}
