import type { TaskSummary } from '@countersign/contracts/task';
import type { VNode } from 'preact';
import { call } from '../api';
import { type Action, ActionForm, Notes, textIn } from './action-form';
import { CANCEL, REASSIGN } from './steering';
import { WorkerChoice } from './worker-choice';

/** Each call names the status in view, so that it can never land on a task that has moved on. */
const actionsOf = ({ id: task_id, status_since }: TaskSummary): Action[] => [
  {
    ...REASSIGN,
    async run(form) {
      const { assignee } = await call('assign_task', { task_id, status_since, assignee: String(form.get('assignee')) });
      return `${task_id} is reassigned to ${assignee}.`;
    },
  },
  {
    ...CANCEL,
    async run(form) {
      await call('cancel_task', { task_id, status_since, reason: textIn(form, 'notes') });
      return `${task_id} is cancelled.`;
    },
  },
];

interface Props {
  task: TaskSummary;
  movedOn: boolean;
  /** Further buttons, as a notice has. */
  also: Action[];
}

/** For a task that is blocked or late, and has not escalated. */
export function StalledForm({ task, movedOn, also }: Props): VNode {
  return (
    <ActionForm actions={[...actionsOf(task), ...also]} movedOn={movedOn}>
      <div class="fields">
        <Notes label="The reason to cancel" draft={`reason ${task.id}`} />
        <WorkerChoice task={task} />
      </div>
    </ActionForm>
  );
}
