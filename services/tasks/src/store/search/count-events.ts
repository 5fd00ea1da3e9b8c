import { claimCounts } from '../figures/claim-figures';
import { during, iso, keptDuring, type Period, type Spans } from '../figures/spans';
import type { Reads } from '../reads';
import { eventsAfter, ROLLED_UP } from './blocks';
import { byTypeAndActor, matching, type Resolved, walkBack } from './event-ranges';

interface Count {
  span: number;
  type: string;
  count: number;
}

interface Counted {
  rows: Count[];
  /** There was no time to read the events before this. */
  counted_from?: string;
}

const TIME_AFTER = 'SELECT time FROM events WHERE position > $1 ORDER BY position LIMIT 1';

/** Replicas' clocks differ, so the first event need not be the earliest. */
const EARLIEST = `SELECT least((SELECT min(earliest) FROM event_blocks),
  (SELECT min(time) FROM events WHERE ${eventsAfter(ROLLED_UP)})) AS time`;

const countSql = ({ start, seconds }: Spans, count: string, from: string): string =>
  `SELECT floor((date_part('epoch', time) - (${start})) / ${seconds})::int AS span, type, ${count}::int AS count
    ${from} GROUP BY 1, 2`;

/** Whether a table of counts has a column for each of the search's filters. */
function isRolledUp({ terms, task_id, position, not_position, reported, ...search }: Resolved): boolean {
  const others = reported
    ? [search.actor, search.not_actor, search.not_task_id]
    : [search.claimant, search.not_claimant];
  return terms.length === 0 && ![task_id, position, not_position, ...others].some(Boolean);
}

/** One statement, so that no block is rolled up between its parts. */
async function fromRollup(reads: Reads, search: Resolved, period: Period, spans: Spans): Promise<Counted> {
  const where = byTypeAndActor(search)
    .and('claimant = ANY(?)', search.claimant)
    .and('claimant <> ALL(?)', search.not_claimant);
  const counts = search.reported
    ? claimCounts(period, (search.claimant ?? search.not_claimant) ? 'each claimant' : 'all', spans.kept)
    : `SELECT time, type, actor, count FROM event_counts WHERE ${keptDuring(period, spans.kept)}
      UNION ALL SELECT time, type, actor, 1 FROM (
        SELECT time, type, actor FROM events WHERE ${eventsAfter(ROLLED_UP)} OFFSET 0
      ) AS newest WHERE ${during(period)}
      UNION ALL SELECT time, type, actor, -1 FROM events
      WHERE task_id = ANY(${where.parameter(search.not_task_id ?? [])}) AND ${during(period)}`;
  const byTime = `SELECT time, type, sum(count) AS count FROM (${counts}) AS counts WHERE ${where} GROUP BY 1, 2`;
  const text = countSql(spans, 'sum(count)', `FROM (${byTime}) AS counts`);
  return { rows: await reads.query({ text, values: where.values }) };
}

async function fromLog(reads: Reads, search: Resolved, spans: Spans, head: number): Promise<Counted> {
  const rows: Count[] = [];
  const unread = await walkBack(reads, search, { after: 0, upTo: head }, async (ranges) => {
    const { sql, values } = matching(search, ranges);
    rows.push(...(await reads.query<Count>({ text: countSql(spans, 'count(*)', sql), values })));
    return false;
  });
  if (unread === undefined) return { rows };
  const [next] = await reads.query<{ time: Date }>({ text: TIME_AFTER, values: [unread] });
  return { rows, counted_from: (next?.time ?? new Date()).toISOString() };
}

/** The events that match, by span and type. */
export const countEvents = (
  reads: Reads,
  search: Resolved,
  period: Period,
  spans: Spans,
  head: number,
): Promise<Counted> =>
  isRolledUp(search)
    ? fromRollup(reads, search, period, spans)
    : fromLog(reads, { ...search, from: iso(period.from), to: iso(period.to) }, spans, head);

export const earliestTime = async (reads: Reads): Promise<Date | undefined> =>
  (await reads.query<{ time: Date | null }>({ text: EARLIEST }))[0]?.time ?? undefined;
