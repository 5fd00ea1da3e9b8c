import { Readable } from 'node:stream';
import type { Identity } from '@countersign/contracts/actor';
import type { Output } from '@countersign/contracts/operations';
import { EventFilter } from '@countersign/contracts/operations/events';
import { Injectable } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { Watchers } from '../log/watchers';
import { Calls } from '../access/calls';
import { fromQueryString } from './query-string';

/** Proxies drop a connection that stays silent for a minute. */
const KEEP_ALIVE_SECONDS = 15;

type Page = Output<'list_events'>;

/** `list_events` as server-sent events. Each page is a call of its own, so a revoked token ends the stream. */
@Injectable()
export class EventStream {
  constructor(
    private readonly calls: Calls,
    private readonly watchers: Watchers,
  ) {}

  async serve({ identity, query, headers }: FastifyRequest, reply: FastifyReply): Promise<FastifyReply> {
    const resumed = headers['last-event-id'] === undefined ? {} : { after: headers['last-event-id'] };
    const filter = fromQueryString(EventFilter, { ...(query as object), ...resumed });
    const first = await this.page(identity, filter);
    return reply
      .headers({ 'content-type': 'text/event-stream', 'cache-control': 'no-store', 'x-accel-buffering': 'no' })
      .send(Readable.from(this.frames(identity, filter, first), { objectMode: false }));
  }

  private async *frames(identity: Identity, filter: object, first: Page): AsyncGenerator<string> {
    for (let page = first; !this.watchers.draining;) {
      yield (
        page.events.map((event) => `id: ${Number(event.sequence)}\ndata: ${JSON.stringify(event)}\n\n`).join('') ||
        ':\n\n'
      );
      page = await this.page(identity, { ...filter, after: page.position, wait: KEEP_ALIVE_SECONDS });
    }
  }

  private page(identity: Identity, input: object): Promise<Page> {
    return this.calls.run({ operation: 'list_events', input, identity }) as Promise<Page>;
  }
}
