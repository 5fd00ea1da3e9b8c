import type { Input } from '@countersign/contracts/operations';
import type { TaskSummary } from '@countersign/contracts/task';
import type { VNode } from 'preact';
import { useQuery } from '../hooks';
import { Empty, Loaded } from '../parts/panel';
import { ProjectTag } from '../parts/projects';
import { Running } from '../parts/running';
import { Ago, Strikes, Words } from '../parts/text';
import { explainUnknownField } from '../parts/typed-filters';
import { UnknownFilters } from '../parts/unknown-filters';
import { href } from '../route';
import { StatusBadges } from './status-badges';
import { STATUSES } from './statuses';
import { type Choices, TASK_FIELDS, TASK_FILTERS, TaskFilters, useChoices } from './task-filters';

const PAGE = 50;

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
        <ProjectTag project={task.project} />
        <span class="mono muted">{task.id}</span>
        {task.status === 'claimed' && <Running task_id={task.id} />}
      </td>
      <td>
        <StatusBadges task={task} />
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

interface RowsProps {
  filter: Input<'list_tasks'>;
  params: URLSearchParams;
  /** The rows above these. */
  above: number;
}

/** The server answers early when matches are scarce, so a short answer is followed by the rows after it. */
function Rows({ filter, params, above }: RowsProps): VNode {
  const limit = PAGE - above;
  // A search that goes far back is too much work to repeat by itself.
  const page = useQuery('list_tasks', { ...filter, limit }, { refreshSeconds: filter.text ? undefined : 5 });
  const { tasks = [], next_cursor: cursor } = page.data ?? {};
  const goesOn = cursor !== undefined && tasks.length < limit;
  const last = (): VNode =>
    cursor === undefined ? (
      <>{above + tasks.length === 0 && <NoTasks params={params} />}</>
    ) : (
      <a class="more" href={href('/tasks', { cursor: String(cursor) }, params)} onClick={() => scrollTo(0, 0)}>
        Older tasks
      </a>
    );
  return (
    <>
      {tasks.map((task) => (
        <Row key={task.id} task={task} params={params} />
      ))}
      {goesOn && !page.error ? (
        <Rows key={cursor} filter={{ ...filter, cursor }} params={params} above={above + tasks.length} />
      ) : (
        <tr class="end">
          <td colSpan={6}>
            <Loaded query={page}>{last}</Loaded>
          </td>
        </tr>
      )}
    </>
  );
}

function NoTasks({ params }: { params: URLSearchParams }): VNode {
  return params.size > 0 ? (
    <Empty title="No tasks match">
      {explainUnknownField(params.get('text') ?? '', TASK_FIELDS)}
      <a href="#/tasks">See every task</a>
    </Empty>
  ) : (
    <Empty title="No tasks yet">
      Give an agent one, or run <code>countersign demo --keep</code> for a fleet to look at.
    </Empty>
  );
}

/** A search reads titles and ids. What else a row shows is a filter, and other words of a contract are in the log. */
function OtherReadings({ text, params, choices }: { text: string; params: URLSearchParams; choices: Choices }): VNode {
  const { data, loading } = useQuery('check_filters', { task: [text], pool: [text] });
  const exists = (wanted: string): boolean =>
    !loading && data !== undefined && !data.unknown.some(({ field }) => field === wanted);
  const value = text.replace(' ', '_');
  const fields = Object.entries({ ...choices, status: STATUSES, pool: exists('pool') ? [value] : [] })
    .filter(([, values]) => values.includes(value))
    .map(([field]) => field);
  return (
    <p class="readings muted">
      Or see:
      {exists('task') && <a href={`#/tasks/${text}`}>the task {text}</a>}
      {fields.map((field) => (
        <a href={href('/tasks', { [field]: value, text: undefined, cursor: undefined }, params)}>
          tasks whose {field} is {text}
        </a>
      ))}
      <a href={href('/events', { text })}>events with these words</a>
    </p>
  );
}

export function TaskList({ params }: { params: URLSearchParams }): VNode {
  const known = [...TASK_FIELDS, 'text', 'cursor'];
  const filter: Input<'list_tasks'> = Object.fromEntries([...params].filter(([name]) => known.includes(name)));
  const choices = useChoices();
  return (
    <div class="stack">
      <TaskFilters params={params} choices={choices} />
      <UnknownFilters params={params} fields={TASK_FILTERS} />
      {filter.text && <OtherReadings text={filter.text} params={params} choices={choices} />}
      <section class="panel">
        <table class="tasks">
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
            <Rows key={JSON.stringify(filter)} filter={filter} params={params} above={0} />
          </tbody>
        </table>
      </section>
    </div>
  );
}
