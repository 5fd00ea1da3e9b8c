import type { Task, TaskSummary } from '@countersign/contracts/task';
import type { VNode } from 'preact';
import { counted } from '../format';
import { useQuery } from '../hooks';
import { Loaded, Panel } from '../parts/panel';
import { TaskLink, Words } from '../parts/text';
import { href } from '../route';
import { StatusBadges } from './status-badges';

const RELATIVES_SHOWN = 100;

export function Lineage({ task }: { task: Task }): VNode {
  return (
    <Panel title="Lineage" aside="oldest first">
      <Loaded query={useQuery('get_lineage', { task_id: task.id }, { key: String(task.history.at(-1)?.position) })}>
        {({ tasks }) => (
          <ol class="stack tight">
            {tasks.map((each) => (
              <li class="spread">
                {each.id === task.id ? <b class="mono">{each.id}</b> : <TaskLink id={each.id} />}{' '}
                <StatusBadges task={each} />
              </li>
            ))}
          </ol>
        )}
      </Loaded>
    </Panel>
  );
}

const relationsOf = ({ depends_on, dependents, parent, children }: Task): Record<string, string[]> => ({
  'Depends on': depends_on,
  'Needed by': dependents,
  Parent: parent ? [parent] : [],
  Children: children,
});

function Relative({ task, awaited }: { task: TaskSummary; awaited: boolean }): VNode {
  const { id, title } = task;
  return (
    <div class="spread relative">
      <a href={`#/tasks/${id}`}>
        <Words text={title} />
        <span class="mono muted">
          {id}
          {awaited && ' · not verified'}
        </span>
      </a>
      <StatusBadges task={task} />
    </div>
  );
}

function Relatives({ task }: { task: Task }): VNode {
  const relatives = useQuery('list_tasks', { related_to: task.id, limit: RELATIVES_SHOWN }, { refreshSeconds: 5 });
  return (
    <Loaded query={relatives}>
      {({ tasks }) => (
        <>
          {Object.entries(relationsOf(task)).map(([relation, ids]) => {
            const shown = tasks.filter(({ id }) => ids.includes(id)).reverse();
            return (
              ids.length > 0 && (
                <div class="stack tight">
                  <h4>{relation}</h4>
                  {shown.map((other) => (
                    <Relative key={other.id} task={other} awaited={task.waiting_on.includes(other.id)} />
                  ))}
                  {shown.length < ids.length && (
                    <a href={href('/tasks', { related_to: task.id })}>
                      {counted(ids.length - shown.length, 'older task')}
                    </a>
                  )}
                </div>
              )
            );
          })}
        </>
      )}
    </Loaded>
  );
}

export function Dependencies({ task }: { task: Task }): VNode | null {
  if (Object.values(relationsOf(task)).flat().length === 0) return null;
  return (
    <Panel title="Dependencies" aside={task.plan && <a href={`#/plans/${task.plan.name}`}>The plan’s graph</a>}>
      <Relatives task={task} />
    </Panel>
  );
}
