import type { CloudEvent } from '@countersign/contracts/event';
import type { Output, Parsed } from '@countersign/contracts/operations';
import { Injectable } from '@nestjs/common';
import { type Call, Handles } from '../handles';
import { Replica } from '../../log/replica';
import { findEvents } from '../../store/search/find-events';
import { resolveSearch } from './resolve-search';

/** Half of what a NATS message holds. */
const PAGE_BYTES = 512 * 1024;

@Injectable()
export class EventSearches {
  constructor(private readonly replica: Replica) {}

  @Handles('search_events')
  async search(
    { limit = 100, cursor, after = 0, ...asked }: Parsed<'search_events'>,
    { reads }: Call,
  ): Promise<Output<'search_events'>> {
    const head = this.replica.head.position;
    const search = await resolveSearch(reads, this.replica.installation, asked);
    const whole = { after, upTo: Math.min(head, cursor ?? head) };
    const { found, unread } = await findEvents(reads, search, whole, limit + 1);
    let bytes = 0;
    const page = found.slice(0, limit).filter(({ event }) => (bytes += Buffer.byteLength(event)) <= PAGE_BYTES);
    return {
      events: page.map(({ event }) => JSON.parse(event) as CloudEvent),
      claimants: Object.fromEntries(page.flatMap(({ position, claimant }) => (claimant ? [[position, claimant]] : []))),
      next_cursor: found[page.length]?.position ?? unread,
      head,
    };
  }
}
