import type { Output } from '@countersign/contracts/operations';
import type { EventSearch } from '@countersign/contracts/operations/inspector';
import { Injectable } from '@nestjs/common';
import { type Call, Handles } from '../handles';
import { Replica } from '../../log/replica';
import { iso, type Period, type Spans, spansOver } from '../../store/figures/spans';
import type { Reads } from '../../store/reads';
import { countEvents, earliestTime } from '../../store/search/count-events';
import { resolveSearch } from './resolve-search';
import { inWholeSeconds } from './whole-seconds';

@Injectable()
export class EventCounts {
  constructor(private readonly replica: Replica) {}

  @Handles('count_events')
  async count(asked: EventSearch, { reads }: Call): Promise<Output<'count_events'>> {
    const { period, spans } = await this.spansOf(reads, asked);
    const search = await resolveSearch(reads, this.replica.installation, asked);
    const { rows, counted_from } = await countEvents(reads, search, period, spans, this.replica.head.position);
    const counts: Record<string, number[]> = {};
    for (const { span, type, count } of rows) {
      const series = (counts[type] ??= Array<number>(spans.count).fill(0));
      series[span] = (series[span] ?? 0) + count;
    }
    return { from: iso(spans.start), seconds: spans.seconds, spans: spans.count, counts, counted_from };
  }

  /** A range without a start begins with the log, and one without an end stops with the span that holds this moment. */
  private async spansOf(reads: Reads, asked: EventSearch): Promise<{ period: Period; spans: Spans }> {
    const { from, to } = inWholeSeconds(asked);
    const last = asked.to ? to * 1000 : Date.now() + 1;
    const first = asked.from ? from * 1000 : Math.min(last - 1, (await earliestTime(reads))?.getTime() ?? last);
    const spans = spansOver(first, last);
    const end = spans.start + spans.count * spans.seconds;
    return { period: { from: Math.max(from, spans.start), to: Math.min(to, end) }, spans };
  }
}
