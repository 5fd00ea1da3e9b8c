import type { Output } from '@countersign/contracts/operations';
import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { counted, localTime, number, sum } from '../format';
import { useQuery, useRefreshes } from '../hooks';
import { Histogram, type Series } from '../parts/histogram';
import { Loaded, Panel } from '../parts/panel';
import { TimePicker } from '../parts/time-picker';
import { UnknownFilters } from '../parts/unknown-filters';
import { changeParams } from '../route';
import { lasting, timeRangeOf } from '../time-range';
import { EVENT_GROUPS, toneOf } from '../tones';
import { EventList } from './event-list';
import { Chips, FilterButtons, SearchBox } from './filter-bar';
import { NAMED_BY_PARAM, searchOf } from './filters';

type Counts = Output<'count_events'>;

const totalsOf = ({ counts }: Counts): [type: string, total: number][] =>
  Object.entries(counts)
    .map(([type, values]): [string, number] => [type, sum(values)])
    .filter(([, total]) => total > 0)
    .sort((a, b) => b[1] - a[1]);

function Volume({ counts }: { counts: Counts }): VNode {
  const others = Object.keys(counts.counts).filter((type) => toneOf(type) === 'plain');
  const series: Series[] = [...EVENT_GROUPS, { label: 'Other', tone: 'plain', types: others }];
  return (
    <>
      <Histogram counts={counts} series={series} />
      {counts.counted_from && (
        <p class="callout warn">
          So many events could match that only those since {localTime(counts.counted_from)} are counted. The list pages
          through them all.
        </p>
      )}
    </>
  );
}

function Types({ totals }: { totals: [string, number][] }): VNode {
  return (
    <Panel title="Types">
      <ul class="facets">
        {totals.map(([type, total]) => (
          <li key={type}>
            <i class={`swatch ${toneOf(type)}`} />
            <span class="mono">{type}</span>
            <span class="muted">{number(total)}</span>
            <FilterButtons field="type" value={type} />
          </li>
        ))}
      </ul>
      {totals.length === 0 && <p class="muted">None.</p>}
    </Panel>
  );
}

export function Events({ params }: { params: URLSearchParams }): VNode {
  const [search, range] = [searchOf(params), timeRangeOf(params)];
  const at = Number(/^\d{1,16}$/.exec(params.get('at') ?? '')) || undefined;
  const ended = Boolean(range.params.to);
  const live = params.has('live') && !ended && !at;
  const key = JSON.stringify([search, range.params, at, useRefreshes()]);
  // The list and its total share one "last hour", which stays the same while pages are read.
  const fixed = useMemo(() => ({ ...search, ...range.resolve() }), [key]);
  const counts = useQuery('count_events', fixed, { refreshSeconds: live ? 3 : undefined });
  const totals = counts.data ? totalsOf(counts.data) : [];
  const total = `${counts.data?.counted_from ? 'at least ' : ''}${counted(sum(totals.map(([, each]) => each)), 'event')}`;

  return (
    <div class="stack">
      <div class="toolbar">
        <SearchBox params={params} />
        <button
          aria-pressed={live}
          onClick={() => changeParams({ ...(ended && lasting('15m')), live: live ? undefined : '1', at: undefined })}
        >
          Live tail
        </button>
        <TimePicker range={range} />
      </div>
      <Chips params={params} />
      <UnknownFilters params={params} fields={NAMED_BY_PARAM} />
      <Panel title="Volume" aside={counts.data && total}>
        <Loaded query={counts}>{(data) => <Volume counts={data} />}</Loaded>
      </Panel>
      {at && (
        <p class="callout busy">
          This is event {number(at)} and those before it. <a href="#/events">Go to the newest</a>
        </p>
      )}
      <div class="explore">
        <EventList key={key} search={fixed} at={at} live={live} />
        <Types totals={totals} />
      </div>
    </div>
  );
}
