import type { Output, Parsed } from '@countersign/contracts/operations';
import type { Claimant, EventSearch } from '@countersign/contracts/operations/inspector';
import { invalid } from '@countersign/domain/decision';
import { Injectable } from '@nestjs/common';
import { Handles } from '../doors/handles';
import { Replica } from '../log/replica';
import { Database } from '../store/database';
import { NOT_ROLLED_UP } from './event-index';
import { byTimeTypeAndActor, matching, walkBack } from './event-ranges';
import { termsOf } from './search-text';
import { quantileSeconds, settledClaims, type Took, VERDICT_SUMS } from './settled-claims';
import { type Spans, spansOver } from './spans';

interface Count {
  span: number;
  type: string;
  count: number;
}

/** Replicas' clocks differ, so the first event need not be the earliest. */
const EARLIEST = `SELECT least((SELECT min(earliest) FROM countersign.event_blocks),
  (SELECT min(time) FROM countersign.events WHERE ${NOT_ROLLED_UP})) AS time`;
const TIME_AT = 'SELECT time FROM countersign.events WHERE position = $1';

const iso = (seconds: number): string => new Date(seconds * 1000).toISOString();

const countSql = ({ start, seconds }: Spans, count: string, from: string): string =>
  `SELECT floor((date_part('epoch', time) - (${start})) / ${seconds})::int AS span, type, ${count}::int AS count
    ${from} GROUP BY 1, 2`;

@Injectable()
export class EventCounts {
  constructor(
    private readonly database: Database,
    private readonly replica: Replica,
  ) {}

  @Handles('count_events')
  async count(asked: EventSearch): Promise<Output<'count_events'>> {
    const { spans, search } = await this.inWholeSpans(asked);
    const { rows, unread } =
      search.task_id?.length || termsOf(search.text).length > 0
        ? await this.fromLog(search, spans)
        : { rows: await this.fromRollup(search, spans), unread: undefined };
    const counts: Record<string, number[]> = {};
    for (const { span, type, count } of rows) {
      const series = (counts[type] ??= Array<number>(spans.count).fill(0));
      series[span] = (series[span] ?? 0) + count;
    }
    const counted_from = unread === undefined ? undefined : (await this.time(TIME_AT, unread + 1))?.toISOString();
    return { from: search.from, seconds: spans.seconds, spans: spans.count, counts, counted_from };
  }

  @Handles('count_verdicts')
  async verdicts(asked: Parsed<'count_verdicts'>): Promise<Output<'count_verdicts'>> {
    const { spans, search } = await this.inWholeSpans(asked);
    const where = byTimeTypeAndActor(search);
    const columns = `claimant, took, ${VERDICT_SUMS.join(', ')}`;
    const text = `SELECT claimant AS name, took, ${VERDICT_SUMS.map((column) => `sum(${column}) AS ${column}`).join(', ')}
      FROM (
        SELECT ${columns} FROM countersign.verdict_counts WHERE seconds = ${spans.kept} AND ${where}
        UNION ALL SELECT ${columns} FROM (${settledClaims(NOT_ROLLED_UP)}) AS newest WHERE ${where}
      ) AS settled GROUP BY GROUPING SETS (claimant, took)
      ORDER BY took, sum(first_verified)::float / nullif(sum(first_claims), 0) DESC NULLS LAST, sum(claims) DESC, name`;
    const rows = await this.database.query<Claimant & Took>({ text, values: where.values });
    const times = rows.filter(({ name }) => name === null);
    const at = (share: number): number => quantileSeconds(times, share);
    return {
      claimants: rows.filter(({ name }) => name !== null).map(({ took, ...claimant }) => claimant),
      seconds_to_verdict: times.length > 0 ? { p50: at(0.5), p90: at(0.9), p99: at(0.99) } : undefined,
    };
  }

  private async inWholeSpans(asked: EventSearch): Promise<{ spans: Spans; search: EventSearch & { from: string } }> {
    const to = asked.to ? Date.parse(asked.to) : Date.now();
    const from = asked.from ? Date.parse(asked.from) : Math.min(to - 1, (await this.time(EARLIEST))?.getTime() ?? to);
    if (from >= to) invalid('/from', 'must be before `to`, which is now unless it is given');
    if (from < 0) invalid('/from', 'must be in 1970 or later');
    const spans = spansOver(from, to);
    const end = spans.start + spans.count * spans.seconds;
    return {
      spans,
      search: { ...asked, from: iso(spans.start), to: iso(Math.min(end, Date.UTC(9999, 11, 31) / 1000)) },
    };
  }

  /** One statement, so that no block is rolled up between the two parts. */
  private async fromRollup(search: EventSearch, spans: Spans): Promise<Count[]> {
    const where = byTimeTypeAndActor(search);
    const tasks = where.parameter(search.not_task_id ?? []);
    const text = [
      countSql(spans, 'sum(count)', `FROM countersign.event_counts WHERE seconds = ${spans.kept} AND ${where}`),
      countSql(
        spans,
        'count(*)',
        `FROM (SELECT time, type, actor FROM countersign.events WHERE ${NOT_ROLLED_UP} OFFSET 0) AS newest WHERE ${where}`,
      ),
      countSql(spans, '-count(*)', `FROM countersign.events WHERE task_id = ANY(${tasks}) AND ${where}`),
    ].join(' UNION ALL ');
    return this.database.query({ text, values: where.values });
  }

  private async fromLog(search: EventSearch, spans: Spans): Promise<{ rows: Count[]; unread?: number }> {
    const rows: Count[] = [];
    const unread = await walkBack(
      this.database,
      search,
      { after: 0, upTo: this.replica.head.position },
      async (ranges) => {
        const { sql, where } = matching(search, ranges);
        rows.push(
          ...(await this.database.query<Count>({ text: countSql(spans, 'count(*)', sql), values: where.values })),
        );
        return false;
      },
    );
    return { rows, unread };
  }

  private async time(text: string, ...values: unknown[]): Promise<Date | undefined> {
    return (await this.database.query<{ time: Date }>({ text, values }))[0]?.time;
  }
}
