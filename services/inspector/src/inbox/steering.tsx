// What the forms share that hand a task over or end it.
import type { VNode } from 'preact';
import { useQuery } from '../hooks';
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

export function WorkerChoice({ current }: { current?: string }): VNode {
  const actors = useQuery('list_actors', {}).data?.actors ?? [];
  return (
    <label>
      New assignee
      <select name="assignee">
        <option value="">{current ? `Keep ${current}` : 'Nobody'}</option>
        {actors
          .filter(({ name, roles }) => roles.includes('worker') && name !== current)
          .map(({ name }) => (
            <option key={name}>{name}</option>
          ))}
      </select>
    </label>
  );
}
