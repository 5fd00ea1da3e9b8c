import type { Input } from '@countersign/contracts/operations';
import type { Status, TaskSummary } from '@countersign/contracts/task';
import type { VNode } from 'preact';
import { call } from '../api';
import { spaced } from '../format';
import { useQuery } from '../hooks';
import { Empty, Loaded } from '../parts/panel';
import { Ago, Badge, Strikes, Words } from '../parts/text';
import { changeParams, href } from '../route';

const STATUSES = Object.keys({
  escalated: 0,
  awaiting_approval: 0,
  claimed: 0,
  blocked: 0,
  in_progress: 0,
  accepted: 0,
  assigned: 0,
  pending: 0,
  verified: 0,
  rejected: 0,
  cancelled: 0,
} satisfies Record<Status, 0>);

const NAMED = ['assignee', 'assigner', 'pool', 'repository', 'parent', 'plan'];

/** Opens the task with this id, or else searches the contracts for these words. */
async function find(event: SubmitEvent): Promise<void> {
  event.preventDefault();
  const text = String(new FormData(event.target as HTMLFormElement).get('text')).trim();
  location.hash = await call('get_task', { task_id: text }).then(
    ({ id }) => `/tasks/${id}`,
    () => href('/events', { type: 'task.created', text }),
  );
}

function Row({ task, params }: { task: TaskSummary; params: URLSearchParams }): VNode {
  const only = (field: 'assignee' | 'pool'): VNode => (
    <a class="plain-link" href={href('/tasks', { [field]: task[field], cursor: undefined }, params)}>
      {task[field]}
    </a>
  );
  return (
    <tr>
      <td class="grow">
        <a data-row class="title" href={`#/tasks/${task.id}`}>
          <Words text={task.title} />
        </a>
        <span class="mono muted">{task.id}</span>
      </td>
      <td>
        <Badge of={task.status} />
      </td>
      <td class="wide">{task.strikes > 0 && <Strikes count={task.strikes} />}</td>
      <td class="wide">{task.assignee && only('assignee')}</td>
      <td class="wide">{only('pool')}</td>
      <td class="wide muted">
        <Ago time={task.status_since} />
      </td>
    </tr>
  );
}

export function TaskList({ params }: { params: URLSearchParams }): VNode {
  const filter = Object.fromEntries([...params].filter(([name]) => [...NAMED, 'status', 'cursor'].includes(name)));
  const page = useQuery('list_tasks', { ...(filter as Input<'list_tasks'>), limit: 50 }, { refreshSeconds: 5 });
  return (
    <div class="stack">
      <div class="toolbar">
        <form role="search" onSubmit={find}>
          <input
            type="search"
            name="text"
            aria-label="Find a task"
            placeholder="Find a task by its id, or by words of its contract"
            maxLength={300}
            required
          />
        </form>
      </div>
      <div class="chips">
        {[undefined, ...STATUSES].map((status) => (
          <button aria-pressed={status === filter.status} onClick={() => changeParams({ status, cursor: undefined })}>
            {spaced(status ?? 'all')}
          </button>
        ))}
        {NAMED.filter((name) => filter[name]).map((name) => (
          <button
            class="chip busy"
            title="Remove this filter"
            onClick={() => changeParams({ [name]: undefined, cursor: undefined })}
          >
            {name} = <b>{filter[name]}</b> ×
          </button>
        ))}
      </div>
      <section class="panel">
        <Loaded query={page}>
          {({ tasks, next_cursor }) =>
            tasks.length === 0 ? (
              <NoTasks filtered={params.size > 0} />
            ) : (
              <>
                <table>
                  <thead>
                    <tr>
                      <th>Task</th>
                      <th>Status</th>
                      {['Strikes', 'Assignee', 'Pool', 'Since'].map((name) => (
                        <th class="wide">{name}</th>
                      ))}
                    </tr>
                  </thead>
                  <tbody>
                    {tasks.map((task) => (
                      <Row key={task.id} task={task} params={params} />
                    ))}
                  </tbody>
                </table>
                {next_cursor !== undefined && (
                  <a
                    class="more"
                    href={href('/tasks', { cursor: String(next_cursor) }, params)}
                    onClick={() => scrollTo(0, 0)}
                  >
                    Older tasks
                  </a>
                )}
              </>
            )
          }
        </Loaded>
      </section>
    </div>
  );
}

function NoTasks({ filtered }: { filtered: boolean }): VNode {
  return filtered ? (
    <Empty title="No tasks match">
      <a href="#/tasks">See every task</a>
    </Empty>
  ) : (
    <Empty title="No tasks yet">
      Give an agent one, or run <code>countersign demo --keep</code> for a fleet to look at.
    </Empty>
  );
}
