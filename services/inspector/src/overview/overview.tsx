import type { VNode } from 'preact';
import { useContext, useMemo } from 'preact/hooks';
import { Gist } from '../events/gist';
import { counted } from '../format';
import { useQuery } from '../hooks';
import { Histogram, type Series } from '../parts/histogram';
import { Empty, Loaded, Panel } from '../parts/panel';
import { PulseContext } from '../parts/pulse';
import { Ago, Badge } from '../parts/text';
import { TimePicker } from '../parts/time-picker';
import { href } from '../route';
import { type TimeRange, timeRangeOf } from '../time-range';
import { FAILURE_TYPES, toneOf } from '../tones';
import { Agents } from './agents';
import { OUTCOMES } from './outcomes';
import { Pools, PoolsWithoutWorkers, RunningClaims } from './pools';
import { Stats } from './stats';

const SERIES: Series[] = [
  { label: 'Verified', tone: 'good', types: OUTCOMES.verified },
  { label: 'Rejected', tone: 'bad', types: OUTCOMES.rejected },
  { label: 'Refused at the gate', tone: 'warn', types: OUTCOMES.refused },
  { label: 'Claims', tone: 'busy', types: OUTCOMES.claimed, line: true },
];

const over = ({
  resolve,
  params,
}: TimeRange): { resolve: TimeRange['resolve']; key: string; refreshSeconds: number } => ({
  resolve,
  key: JSON.stringify(params),
  refreshSeconds: 5,
});

function LatestFailures({ range }: { range: TimeRange }): VNode {
  const latest = useQuery('search_events', { type: FAILURE_TYPES, limit: 4 }, over(range));
  return (
    <Panel
      title="Latest failures"
      aside={<a href={href('/events', { ...range.params, type: FAILURE_TYPES })}>See all</a>}
    >
      <Loaded query={latest}>
        {({ events }) => (
          <ol class="failures">
            {events.map((event) => (
              <li key={event.id}>
                <Badge of={event.type.split('.')[1] ?? ''} tone={toneOf(event.type)} />
                <a
                  data-row
                  class="plain-link"
                  href={event.subject ? `#/tasks/${event.subject}` : href('/events', { at: event.sequence })}
                >
                  <span class="mono muted">{event.subject}</span> <Gist event={event} />
                </a>
                <span class="muted">
                  <Ago time={event.time} />
                </span>
              </li>
            ))}
            {events.length === 0 && <li class="muted">None in this time.</li>}
          </ol>
        )}
      </Loaded>
    </Panel>
  );
}

export function Overview({ params }: { params: URLSearchParams }): VNode {
  const range = timeRangeOf(params);
  const counts = useQuery('count_events', { reported: true }, over(range));
  const escalations = useQuery('count_events', { type: ['task.escalated'] }, over(range));
  const verdicts = useQuery('count_verdicts', {}, over(range));
  const { pools } = useContext(PulseContext);
  const { pools: queues = [], runs = [] } = pools.data ?? {};
  // Hundreds of rows are not sorted and drawn again for each answer to another query.
  const agents = useMemo(
    () => <Agents claimants={verdicts.data?.claimants ?? []} range={range} params={params} />,
    [verdicts.data, params],
  );
  return (
    <div class="stack tall">
      <div class="toolbar">
        <h1>Overview</h1>
        <TimePicker range={range} />
      </div>
      <PoolsWithoutWorkers pools={queues} />
      <Stats escalations={escalations.data} verdicts={verdicts.data} range={range} />
      <Panel title="Claims over time" aside={<a href={href('/events', range.params)}>Explore events</a>}>
        <Loaded query={counts}>
          {(data) =>
            Object.keys(data.counts).length > 0 ? (
              <Histogram counts={data} series={SERIES} />
            ) : (
              <Empty title="No claims in this time">
                Choose a longer time, or run <code>countersign demo --keep</code> for a fleet to look at.
              </Empty>
            )
          }
        </Loaded>
      </Panel>
      <div class="halves">
        <Panel title="Agents" aside={verdicts.data && counted(verdicts.data.claimants.length, 'agent')}>
          <Loaded query={verdicts}>{() => agents}</Loaded>
        </Panel>
        <div class="stack">
          <Panel title="Verifier pools" aside="now">
            <Loaded query={pools}>{(data) => <Pools pools={data.pools} params={params} />}</Loaded>
          </Panel>
          {runs.length > 0 && <RunningClaims runs={runs} />}
          <LatestFailures range={range} />
        </div>
      </div>
    </div>
  );
}
