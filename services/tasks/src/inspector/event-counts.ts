import type { Output } from '@countersign/contracts/operations';
import type { EventSearch } from '@countersign/contracts/operations/inspector';
import { Injectable } from '@nestjs/common';
import { Handles } from '../doors/handles';
import { Replica } from '../log/replica';
import { Database } from '../store/database';
import { NOT_ROLLED_UP } from './event-index';
import { byTimeTypeAndActor, matching, walkBack } from './event-ranges';
import { termsOf } from './search-text';
import type { Spans } from './spans';
import { inWholeSpans } from './whole-spans';

interface Count {
  span: number;
  type: string;
  count: number;
}

const TIME_AT = 'SELECT time FROM countersign.events WHERE position = $1';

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
    const { spans, search } = await inWholeSpans(this.database, asked);
    const { rows, unread } =
      search.task_id?.length || termsOf(search.text).length > 0
        ? await this.fromLog(search, spans)
        : { rows: await this.fromRollup(search, spans), unread: undefined };
    const counts: Record<string, number[]> = {};
    for (const { span, type, count } of rows) {
      const series = (counts[type] ??= Array<number>(spans.count).fill(0));
      series[span] = (series[span] ?? 0) + count;
    }
    const counted_from = unread === undefined ? undefined : await this.timeAt(unread + 1);
    return { from: search.from, seconds: spans.seconds, spans: spans.count, counts, counted_from };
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

  private async timeAt(position: number): Promise<string | undefined> {
    const [event] = await this.database.query<{ time: Date }>({ text: TIME_AT, values: [position] });
    return event?.time.toISOString();
  }
}
