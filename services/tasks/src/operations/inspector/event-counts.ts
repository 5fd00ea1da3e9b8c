import type { Output } from '@countersign/contracts/operations';
import type { EventSearch } from '@countersign/contracts/operations/inspector';
import { Injectable } from '@nestjs/common';
import { Handles } from '../handles';
import { Replica } from '../../log/replica';
import { Database } from '../../store/database';
import { eventsAfter, ROLLED_UP } from '../../store/search/blocks';
import { claimCounts } from '../../store/figures/claim-figures';
import { byTypeAndActor, matching, walkBack } from '../../store/search/event-ranges';
import { type Resolved, resolveSearch } from './resolve-search';
import { during, keptDuring, type Period, type Spans, spansOver } from '../../store/figures/spans';
import { inWholeSeconds } from './whole-seconds';

interface Count {
  span: number;
  type: string;
  count: number;
}

interface Counted {
  rows: Count[];
  /** The highest position that there was no time to read. */
  unread?: number;
}

const TIME_AT = 'SELECT time FROM countersign.events WHERE position = $1';

/** Replicas' clocks differ, so the first event need not be the earliest. */
const EARLIEST = `SELECT least((SELECT min(earliest) FROM countersign.event_blocks),
  (SELECT min(time) FROM countersign.events WHERE ${eventsAfter(ROLLED_UP)})) AS time`;

const iso = (seconds: number): string => new Date(seconds * 1000).toISOString();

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

@Injectable()
export class EventCounts {
  constructor(
    private readonly database: Database,
    private readonly replica: Replica,
  ) {}

  @Handles('count_events')
  async count(asked: EventSearch): Promise<Output<'count_events'>> {
    const { period, spans } = await this.spansOf(asked);
    const search = await resolveSearch(this.database, this.replica.installation, asked);
    const { rows, unread } = isRolledUp(search)
      ? await this.fromRollup(search, period, spans)
      : await this.fromLog({ ...search, from: iso(period.from), to: iso(period.to) }, spans);
    const counts: Record<string, number[]> = {};
    for (const { span, type, count } of rows) {
      const series = (counts[type] ??= Array<number>(spans.count).fill(0));
      series[span] = (series[span] ?? 0) + count;
    }
    const counted_from = unread === undefined ? undefined : (await this.time(TIME_AT, unread + 1))?.toISOString();
    return { from: iso(spans.start), seconds: spans.seconds, spans: spans.count, counts, counted_from };
  }

  /** A range without a start begins with the log, and one without an end stops with the span that holds this moment. */
  private async spansOf(asked: EventSearch): Promise<{ period: Period; spans: Spans }> {
    const { from, to } = inWholeSeconds(asked);
    const last = asked.to ? to * 1000 : Date.now() + 1;
    const first = asked.from ? from * 1000 : Math.min(last - 1, (await this.time(EARLIEST))?.getTime() ?? last);
    const spans = spansOver(first, last);
    const end = spans.start + spans.count * spans.seconds;
    return { period: { from: Math.max(from, spans.start), to: Math.min(to, end) }, spans };
  }

  /** One statement, so that no block is rolled up between its parts. */
  private async fromRollup(search: Resolved, period: Period, spans: Spans): Promise<Counted> {
    const where = byTypeAndActor(search)
      .and('claimant = ANY(?)', search.claimant)
      .and('claimant <> ALL(?)', search.not_claimant);
    const counts = search.reported
      ? claimCounts(period, (search.claimant ?? search.not_claimant) ? 'each claimant' : 'all', spans.kept)
      : `SELECT time, type, actor, count FROM countersign.event_counts WHERE ${keptDuring(period, spans.kept)}
        UNION ALL SELECT time, type, actor, 1 FROM (
          SELECT time, type, actor FROM countersign.events WHERE ${eventsAfter(ROLLED_UP)} OFFSET 0
        ) AS newest WHERE ${during(period)}
        UNION ALL SELECT time, type, actor, -1 FROM countersign.events
        WHERE task_id = ANY(${where.parameter(search.not_task_id ?? [])}) AND ${during(period)}`;
    const byTime = `SELECT time, type, sum(count) AS count FROM (${counts}) AS counts WHERE ${where} GROUP BY 1, 2`;
    const text = countSql(spans, 'sum(count)', `FROM (${byTime}) AS counts`);
    return { rows: await this.database.query({ text, values: where.values }) };
  }

  private async fromLog(search: Resolved, spans: Spans): Promise<Counted> {
    const rows: Count[] = [];
    const whole = { after: 0, upTo: this.replica.head.position };
    const unread = await walkBack(this.database, search, whole, async (ranges) => {
      const { sql, values } = matching(search, ranges);
      rows.push(...(await this.database.query<Count>({ text: countSql(spans, 'count(*)', sql), values })));
      return false;
    });
    return { rows, unread };
  }

  private async time(text: string, ...values: unknown[]): Promise<Date | undefined> {
    const [row] = await this.database.query<{ time: Date | null }>({ text, values });
    return row?.time ?? undefined;
  }
}
