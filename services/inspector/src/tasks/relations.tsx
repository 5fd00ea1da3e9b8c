import type { Task } from '@countersign/contracts/task';
import type { VNode } from 'preact';
import { useQuery } from '../hooks';
import { Facts, Loaded, Panel } from '../parts/panel';
import { Badge, TaskLink } from '../parts/text';

export function Lineage({ task }: { task: Task }): VNode {
  return (
    <Panel title="Lineage" aside="oldest first">
      <Loaded query={useQuery('get_lineage', { task_id: task.id }, { key: task.status })}>
        {({ tasks }) => (
          <ol class="stack tight">
            {tasks.map(({ id, status }) => (
              <li class="spread">
                {id === task.id ? <b class="mono">{id}</b> : <TaskLink id={id} />} <Badge of={status} />
              </li>
            ))}
          </ol>
        )}
      </Loaded>
    </Panel>
  );
}

export function Dependencies({ task }: { task: Task }): VNode | null {
  const { depends_on, dependents, parent, children, waiting_on } = task;
  if (!parent && depends_on.length + dependents.length + children.length === 0) return null;
  const links = (ids: string[]): VNode[] | false =>
    ids.length > 0 &&
    ids.map((id) => (
      <div class="row">
        <TaskLink id={id} /> {waiting_on.includes(id) && <Badge of="not verified" tone="warn" />}
      </div>
    ));
  return (
    <Panel title="Dependencies">
      <Facts
        of={{
          'Depends on': links(depends_on),
          'Needed by': links(dependents),
          Parent: parent && <TaskLink id={parent} />,
          Children: links(children),
        }}
      />
    </Panel>
  );
}
