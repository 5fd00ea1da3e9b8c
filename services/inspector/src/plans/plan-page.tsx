import type { Rollup } from '@countersign/contracts/task';
import type { VNode } from 'preact';
import { counted, number } from '../format';
import { useQuery } from '../hooks';
import { Loaded, Panel } from '../parts/panel';
import { href } from '../route';
import { Graph } from './graph';
import { describeRollup, ProgressBar, sharesOf } from './progress';

const REFRESH = { refreshSeconds: 5 };

function Progress({ plan, rollup }: { plan: string; rollup: Rollup }): VNode {
  return (
    <div class="stack tight">
      <strong>{describeRollup(rollup)}</strong>
      <ProgressBar rollup={rollup} />
      <div class="legend">
        {sharesOf(rollup).map(({ label, count, classes, filter }) => (
          <a class="plain-link" href={href('/tasks', { plan, ...filter })}>
            <i class={`swatch ${classes}`} /> {label} <b>{number(count)}</b>
          </a>
        ))}
      </div>
    </div>
  );
}

export function PlanPage({ name: plan, params }: { name: string; params: URLSearchParams }): VNode {
  const cursor = Number(params.get('cursor')) || undefined;
  const rollup = useQuery('get_rollup', { plan }, REFRESH);
  const graph = useQuery('get_plan_graph', { plan, cursor }, REFRESH);
  const older = graph.data?.next_cursor;
  const part = graph.data && (older ?? cursor) && `${counted(graph.data.tasks.length, 'task')} of the plan`;
  return (
    <div class="stack">
      <div class="toolbar">
        <h1>Plan {plan}</h1>
        <a href={href('/tasks', { plan })}>As a list</a>
      </div>
      <Panel title="Progress">
        <Loaded query={rollup}>{(data) => <Progress plan={plan} rollup={data} />}</Loaded>
      </Panel>
      {(rollup.data ?? !rollup.error) && (
        <Panel title="Graph" aside={part || 'each task comes after those that lead to it'}>
          <Loaded query={graph}>{({ tasks }) => <Graph tasks={tasks} />}</Loaded>
          {older && (
            <a class="more" href={href(`/plans/${plan}`, { cursor: String(older) })} onClick={() => scrollTo(0, 0)}>
              Older tasks
            </a>
          )}
        </Panel>
      )}
    </div>
  );
}
