// What the forms share that hand a task over or end it.
import { type Action, textIn } from './action-form';

export const REASSIGN: Omit<Action, 'run'> = {
  label: 'Reassign',
  lacks: (form) => !textIn(form, 'assignee') && 'Choose who takes the task over.',
};

export const CANCEL: Omit<Action, 'run'> = {
  label: 'Cancel the task',
  style: 'danger',
  lacks: (form) => !textIn(form, 'notes') && 'A cancelled task cannot be reopened. Write the reason first.',
};
