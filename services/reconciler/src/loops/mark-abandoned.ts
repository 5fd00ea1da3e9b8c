import { Client } from '@countersign/client/client';
import { Injectable } from '@nestjs/common';
import { Settings } from '../settings';
import { type Action, pages, type Sweep } from '../sweep';

const LONGEST_PAUSE_MS = 30_000;

/** A task that never had a heartbeat is left alone: its worker may not send any. */
@Injectable()
export class MarkAbandoned implements Sweep {
  readonly name = 'mark-abandoned';
  readonly pauseMs: number;
  private readonly seconds: number;

  constructor(
    private readonly tasks: Client,
    { env }: Settings,
  ) {
    this.seconds = env.COUNTERSIGN_ABANDON_AFTER;
    this.pauseMs = Math.min((this.seconds * 1000) / 10, LONGEST_PAUSE_MS);
  }

  async *find(_: unknown, signal: AbortSignal): AsyncGenerator<Action[]> {
    const { seconds } = this;
    for await (const silent of pages((cursor) =>
      this.tasks.call('list_silent_tasks', { cursor, seconds }, { signal }),
    )) {
      yield silent.map((input) => ({
        operation: 'mark_abandoned',
        input,
        reason: `No heartbeat since ${input.last_heartbeat}.`,
      }));
    }
  }
}
