import type { TaskSummary } from '@countersign/contracts/task';
import type { VNode } from 'preact';
import { ProjectTag } from '../parts/projects';
import { Ago, Badge, Words } from '../parts/text';

interface Props {
  kind: string;
  task?: TaskSummary;
  /** Shown when there is no task to name. */
  title?: string;
  time: string;
}

export function CardHeading({ kind, task, title, time }: Props): VNode {
  return (
    <div class="row card-heading">
      <Badge of={kind} />
      <h3>
        {task ? (
          <a data-row class="plain-link" href={`#/tasks/${task.id}`}>
            <Words text={task.title} />
          </a>
        ) : (
          title
        )}
      </h3>
      <ProjectTag project={task?.project} />
      <span class="muted">
        {task && `${task.id} · ${task.assignee ?? 'unassigned'} · `}
        <Ago time={time} />
      </span>
    </div>
  );
}
