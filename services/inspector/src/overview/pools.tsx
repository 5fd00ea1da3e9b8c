import type { Pool, RunningClaim } from '@countersign/contracts/operations/inspector';
import type { VNode } from 'preact';
import { counted, duration, number } from '../format';
import { Empty, Panel } from '../parts/panel';
import { Running } from '../parts/running';
import { type Column, SortedTable } from '../parts/sorted-table';
import { Badge, Words } from '../parts/text';
import { href } from '../route';

const claimsIn = (pool: string): string => href('/tasks', { pool, status: 'claimed' });

const count = (key: 'queued' | 'running' | 'workers', label: string): Column<Pool> => ({
  key,
  label,
  compare: (a, b) => b[key] - a[key],
  cell: (pool) => number(pool[key]),
});

const COLUMNS: Column<Pool>[] = [
  {
    key: 'name',
    label: 'Pool',
    class: 'grow',
    ascending: true,
    compare: (a, b) => a.pool.localeCompare(b.pool),
    cell: ({ pool, alive, queued }) => (
      <>
        <a data-row href={claimsIn(pool)}>
          {pool}
        </a>{' '}
        {!alive && <Badge of="no worker" tone={queued > 0 ? 'bad' : 'warn'} />}
      </>
    ),
  },
  count('queued', 'Queued'),
  count('running', 'Running'),
  count('workers', 'Workers'),
];

export function Pools({ pools, params }: { pools: Pool[]; params: URLSearchParams }): VNode {
  if (pools.length === 0) {
    return (
      <Empty title="No pool yet">
        <code>countersign serve verifier</code> starts a worker.
      </Empty>
    );
  }
  return (
    <SortedTable
      param="pools"
      params={params}
      columns={COLUMNS}
      initial="name"
      rows={pools}
      keyOf={({ pool }) => pool}
    />
  );
}

export function PoolsWithoutWorkers({ pools }: { pools: Pool[] }): VNode {
  return (
    <>
      {pools
        .filter(({ alive }) => !alive)
        .map(({ pool, queued }) => (
          <p key={pool} class={`callout ${queued > 0 ? 'bad' : 'warn'}`}>
            <b>The pool {pool} has no live worker.</b>{' '}
            {queued > 0 && [<a href={claimsIn(pool)}>{counted(queued, 'claim')}</a>, ' will wait until one starts. ']}
            Start one with <code>COUNTERSIGN_POOL={pool} countersign serve verifier</code>
          </p>
        ))}
    </>
  );
}

export function RunningClaims({ runs }: { runs: RunningClaim[] }): VNode {
  return (
    <Panel title="Running now" aside="oldest first">
      <ol class="runs">
        {runs.map(({ task_id, title, claim, started_at }) => (
          <li key={task_id}>
            <div class="spread">
              <a data-row href={`#/tasks/${task_id}`}>
                <Words text={title} />
              </a>
              <span class="muted">
                claim {claim}, {duration(Math.max(1, Math.round((Date.now() - Date.parse(started_at)) / 1000)))} in all
              </span>
            </div>
            <Running task_id={task_id} />
          </li>
        ))}
      </ol>
    </Panel>
  );
}
