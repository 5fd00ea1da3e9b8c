import type { CloudEvent } from '@countersign/contracts/event';
import type { Output, Parsed } from '@countersign/contracts/operations';
import { Injectable } from '@nestjs/common';
import { Handles } from '../handles';
import { Replica } from '../../log/replica';
import { Database } from '../../store/database';
import { CLAIMANT } from '../../store/search/claim-events';
import { matching, walkBack } from '../../store/search/event-ranges';
import { resolveSearch } from './resolve-search';

/** Half of what a NATS message holds. */
const PAGE_BYTES = 512 * 1024;

@Injectable()
export class EventSearches {
  constructor(
    private readonly database: Database,
    private readonly replica: Replica,
  ) {}

  @Handles('search_events')
  async search({
    limit = 100,
    cursor,
    after = 0,
    ...asked
  }: Parsed<'search_events'>): Promise<Output<'search_events'>> {
    const head = this.replica.head.position;
    const search = await resolveSearch(this.database, this.replica.installation, asked);
    const found: { position: number; event: string; claimant: string | null }[] = [];
    const whole = { after, upTo: Math.min(head, cursor ?? head) };
    const unread = await walkBack(this.database, search, whole, async (ranges) => {
      const { sql, values } = matching(search, ranges);
      // `+ 0` keeps the planner from walking the whole log backwards in the hope of an early match.
      const text = `SELECT position, event, ${CLAIMANT} AS claimant FROM (
        SELECT position, type, task_id, actor, event ${sql} ORDER BY position + 0 DESC LIMIT ${limit + 1 - found.length}
      ) AS events ORDER BY position + 0 DESC`;
      return found.push(...(await this.database.query<(typeof found)[0]>({ text, values }))) > limit;
    });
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
