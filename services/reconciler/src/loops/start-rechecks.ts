import { Client } from '@countersign/client/client';
import { Injectable } from '@nestjs/common';
import { type Action, pages, type Sweep } from '../sweep';

/** Only starts the run. When its steps fail, the rule that takes the result records the regression. */
@Injectable()
export class StartRechecks implements Sweep {
  readonly name = 'start-rechecks';
  readonly pauseMs = 1000;

  constructor(private readonly tasks: Client) {}

  async *find(_: unknown, signal: AbortSignal): AsyncGenerator<Action[]> {
    for await (const due of pages((cursor) => this.tasks.call('list_due_rechecks', { cursor }, { signal })))
      yield due.map((input) => ({ operation: 'start_recheck', input, reason: 'Its steps are due to run again.' }));
  }
}
