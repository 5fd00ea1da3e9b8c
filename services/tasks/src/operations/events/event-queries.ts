import type { CloudEvent } from '@countersign/contracts/event';
import { limits } from '@countersign/contracts/limits';
import type { Output, Parsed } from '@countersign/contracts/operations';
import { invalid } from '@countersign/domain/decision';
import { Injectable } from '@nestjs/common';
import { type Call, Handles } from '../handles';
import { Replica } from '../../log/replica';
import { Watchers, WHOLE_LOG } from '../../log/watchers';
import { type EventRange, listEvents } from '../../store/events';
import type { Reads } from '../../store/reads';

/** So that a page fits a NATS message. */
const PAGE_BYTES = limits.natsMessageBytes - 2 * limits.eventBytes;

type Page = Output<'list_events'>;

@Injectable()
export class EventQueries {
  constructor(
    private readonly replica: Replica,
    private readonly watchers: Watchers,
  ) {}

  @Handles('list_events')
  list({ after = 0, wait = 0, limit = 100, ...filter }: Parsed<'list_events'>, { reads }: Call): Promise<Page> {
    const { position } = this.replica.head;
    if (after > position)
      invalid('/after', `the log ends at ${position}. If it was restored from a backup, read it again from there`);
    const read = async (): Promise<Page> => {
      const page = await this.page(reads, { ...filter, after, limit, upTo: this.replica.head.position });
      after = page.position;
      return page;
    };
    return this.watchers.until(filter.task_id ?? WHOLE_LOG, wait, read, ({ events }) => events.length > 0);
  }

  private async page(reads: Reads, range: EventRange & { upTo: number }): Promise<Page> {
    const rows = await listEvents(reads, range);
    let bytes = 0;
    const fitting = rows.filter(({ event }) => (bytes += Buffer.byteLength(event)) <= PAGE_BYTES);
    const complete = fitting.length === rows.length && rows.length !== range.limit;
    return {
      events: fitting.map(({ event }) => JSON.parse(event) as CloudEvent),
      position: complete ? range.upTo : (fitting.at(-1)?.position ?? range.after),
    };
  }
}
