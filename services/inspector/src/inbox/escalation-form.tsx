import type { TaskSummary } from '@countersign/contracts/task';
import type { VNode } from 'preact';
import { call } from '../api';
import { type Action, ActionForm, Notes, textIn } from './action-form';
import { CANCEL, REASSIGN } from './steering';
import { WorkerChoice } from './worker-choice';

/** Each call names the escalation in view, so that it can never land on a later one. */
function actionsOf(task_id: string, notice_id: string): Action[] {
  const resolve = (action: 'resume' | 'reassign' | 'cancel') => async (form: FormData) => {
    const assignee = action === 'cancel' ? undefined : textIn(form, 'assignee');
    await call('resolve_escalation', { task_id, notice_id, action, guidance: textIn(form, 'notes'), assignee });
    if (action === 'cancel') return `${task_id} is cancelled.`;
    return `${task_id} is ${assignee ? `reassigned to ${assignee}` : 'resumed'}, with three more attempts.`;
  };
  return [
    {
      label: 'Resume',
      style: 'primary',
      lacks: (form) => !textIn(form, 'notes') && 'To resume, say what the worker should do differently.',
      run: resolve('resume'),
    },
    { ...REASSIGN, run: resolve('reassign') },
    { ...CANCEL, run: resolve('cancel') },
  ];
}

interface Props {
  task: TaskSummary;
  escalation: string;
  movedOn: boolean;
  /** Further buttons, as a notice has. */
  also: Action[];
}

export function EscalationForm({ task, escalation, movedOn, also }: Props): VNode {
  return (
    <ActionForm actions={[...actionsOf(task.id, escalation), ...also]} movedOn={movedOn}>
      <div class="fields">
        <Notes label="Guidance, or the reason to cancel" draft={`guidance ${task.id}`} />
        <WorkerChoice task={task} />
      </div>
    </ActionForm>
  );
}
