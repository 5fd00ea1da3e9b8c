import { Client } from '@countersign/client/client';
import { limits } from '@countersign/contracts/limits';
import type { NoticeKind } from '@countersign/contracts/notice';
import type { Output } from '@countersign/contracts/operations';
import { Problem } from '@countersign/contracts/problem';
import { Agenda } from '@countersign/runtime/agenda';
import { Injectable } from '@nestjs/common';
import { route } from './route';
import { Settings } from './settings';
import { deliver } from './webhooks/deliver';

type Found = Output<'get_notice'>;

const ROUTED_AT_ONCE = 32;
const SENT_AT_ONCE = 8;
/** Reading from the start forgets what has been answered, and finds what a restored database numbers anew. */
const REREAD_MS = 60_000;
const URGENT: (NoticeKind | undefined)[] = ['escalation', 'pool_down', 'red_branch', 'regression'];

/**
 * Routes and delivers every notice until it is answered. Memory holds only when to look at each: what to do is read
 * from the record every time, and the record lets one replica do it.
 */
@Injectable()
export class Chaser {
  private known = new Map<string, NoticeKind>();
  private after = 0;
  private rereadAt = 0;
  private readonly routing: Agenda;
  /** One for each webhook, so that a slow one holds back no other. */
  private readonly deliveries: Agenda[];

  constructor(
    private readonly tasks: Client,
    settings: Settings,
  ) {
    this.deliveries = settings.webhooks.map((webhook) =>
      this.agenda(SENT_AT_ONCE, ({ notice }) => deliver(tasks, settings, webhook, notice)),
    );
    this.routing = this.agenda(ROUTED_AT_ONCE, (found) => {
      if (found.notice.levels.length > 0) for (const agenda of this.deliveries) agenda.add(found.notice.id);
      return route(tasks, settings.env.COUNTERSIGN_CLIMB_AFTER, found);
    });
  }

  /** Takes up the notices that it has not seen. */
  async discover(signal: AbortSignal): Promise<void> {
    const reread = Date.now() >= this.rereadAt;
    const unanswered = new Map<string, NoticeKind>();
    let after = reread ? 0 : this.after;
    for (let more = true; more;) {
      const { notices } = await this.tasks.call('list_unanswered_notices', { after }, { signal });
      for (const { id, kind, position } of notices) {
        unanswered.set(id, kind);
        after = position;
        if (this.known.has(id)) continue;
        this.known.set(id, kind);
        this.routing.add(id);
      }
      more = notices.length === limits.pageSize;
    }
    this.after = after;
    if (reread) [this.known, this.rereadAt] = [unanswered, Date.now() + REREAD_MS];
  }

  async stop(): Promise<void> {
    await Promise.all([this.routing, ...this.deliveries].map((agenda) => agenda.stop()));
  }

  private agenda(concurrency: number, act: (found: Found) => Promise<number | undefined>): Agenda {
    const job = async (notice_id: string): Promise<number | undefined> => {
      try {
        return await act(await this.tasks.call('get_notice', { notice_id }));
      } catch (error) {
        // The database was restored to a time before the notice.
        if (error instanceof Problem && error.code === 'E_NOT_FOUND') return void this.known.delete(notice_id);
        throw error;
      }
    };
    return new Agenda(concurrency, job, (id) => URGENT.includes(this.known.get(id)));
  }
}
