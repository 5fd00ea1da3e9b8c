import { Client } from '@countersign/client/client';
import { log } from '@countersign/runtime/log';
import { Loop } from '@countersign/runtime/loop';
import { Nats } from '@countersign/runtime/nats';
import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { RestartLostRuns } from './loops/restart-lost-runs';
import type { Sweep } from './sweep';

const TICK_MS = 500;

@Injectable()
export class Sweeper implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly loops: Loop[];

  constructor(
    private readonly tasks: Client,
    private readonly nats: Nats,
    runs: RestartLostRuns,
  ) {
    this.loops = [runs].map((sweep) => this.loopOf(sweep));
  }

  onApplicationBootstrap(): void {
    for (const loop of this.loops) loop.start();
  }

  async onModuleDestroy(): Promise<void> {
    await Promise.all(this.loops.map((loop) => loop.stop()));
  }

  private loopOf(sweep: Sweep): Loop {
    let dueAt = 0;
    return new Loop(sweep.name, TICK_MS, async (signal) => {
      if (!this.nats.connected || !((await sweep.isUrgent?.()) || performance.now() >= dueAt)) return;
      for await (const actions of sweep.find((reason) => log.warn(reason), signal))
        await Promise.all(actions.map(({ operation, input }) => this.tasks.call(operation, input, { signal })));
      dueAt = performance.now() + sweep.pauseMs;
    });
  }
}
