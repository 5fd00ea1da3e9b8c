import { limits } from '@countersign/contracts/limits';
import type { Output, Parsed } from '@countersign/contracts/operations';
import { Injectable } from '@nestjs/common';
import { type Call, Handles } from '../handles';
import { Writer } from '../../log/writer';
import { HeartbeatStore } from '../../store/reconciler/heartbeats';

@Injectable()
export class Heartbeats {
  constructor(
    private readonly store: HeartbeatStore,
    private readonly writer: Writer,
  ) {}

  @Handles('list_silent_tasks')
  async silent({ seconds, cursor = 0 }: Parsed<'list_silent_tasks'>): Promise<Output<'list_silent_tasks'>> {
    // A silence counts only if there was someone to hear a heartbeat all through it.
    if (process.uptime() < seconds) return { items: [] };
    const since = new Date(Date.now() - seconds * 1000);
    if (cursor === 0) await this.store.forgetSpent(since);
    const rows = await this.store.silentSince(since, cursor);
    return {
      items: rows.map(({ task_id, time }) => ({ task_id, last_heartbeat: time.toISOString() })),
      next_cursor: rows[limits.pageSize - 1]?.position,
    };
  }

  /** Heartbeats are not in the log, so the rule cannot see one that has come since the reconciler looked. */
  @Handles('mark_abandoned')
  async markAbandoned(input: Parsed<'mark_abandoned'>, call: Call): Promise<Output<'mark_abandoned'>> {
    const isAlive = await this.store.hasAfter(input.task_id, input.last_heartbeat);
    return isAlive ? { acted: false } : this.writer.submit('mark_abandoned', input, call);
  }
}
