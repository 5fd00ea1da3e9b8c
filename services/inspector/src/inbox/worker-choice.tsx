import { rolesAnywhere } from '@countersign/client/projects';
import type { TaskSummary } from '@countersign/contracts/task';
import type { VNode } from 'preact';
import { useRef } from 'preact/hooks';
import { useQuery } from '../hooks';
import { useIsNear } from '../use-is-near';

type Props = { task: Pick<TaskSummary, 'project' | 'assignee'> };

function OtherWorkers({ task: { project, assignee } }: Props): VNode {
  const actors = useQuery('list_actors', { project }).data?.actors ?? [];
  return (
    <>
      {actors
        .filter((actor) => rolesAnywhere(actor).includes('worker') && actor.name !== assignee)
        .map(({ name }) => (
          <option key={name}>{name}</option>
        ))}
    </>
  );
}

/** It is filled once it comes near the screen, since a page can have fifty of these and a fleet hundreds of workers. */
export function WorkerChoice({ task }: Props): VNode {
  const select = useRef<HTMLSelectElement>(null);
  const isNear = useIsNear(select);
  return (
    <label>
      New assignee
      <select ref={select} name="assignee">
        <option value="">{task.assignee ? `Keep ${task.assignee}` : 'Nobody'}</option>
        {isNear && <OtherWorkers task={task} />}
      </select>
    </label>
  );
}
