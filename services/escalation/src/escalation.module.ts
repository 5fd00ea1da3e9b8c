import { Client } from '@countersign/client/client';
import { hearEvents } from '@countersign/messaging/hear-events';
import { Loop } from '@countersign/runtime/loop';
import { Nats } from '@countersign/runtime/nats';
import { Module, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { Chaser } from './chaser';
import { refreshGauges } from './metrics';
import { Settings } from './settings';
import { noticeOverdue } from './watches/notice-overdue';
import { PoolWatch } from './watches/pool-watch';

@Module({ providers: [Chaser, PoolWatch] })
export class EscalationModule implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly loops: Loop[];

  constructor(
    private readonly chaser: Chaser,
    pools: PoolWatch,
    tasks: Client,
    nats: Nats,
    settings: Settings,
  ) {
    const pauseMs = settings.env.COUNTERSIGN_WATCH_EVERY * 1000;
    const discover = new Loop('discover-notices', pauseMs, (signal) => chaser.discover(signal));
    hearEvents(nats.connection, 'notice.opened', () => discover.nudge());
    nats.onReconnect(() => discover.nudge());
    this.loops = [
      discover,
      new Loop('notice-overdue', pauseMs, (signal) => noticeOverdue(tasks, settings, signal)),
      new Loop('watch-pools', pauseMs, (signal) => pools.look(signal)),
      new Loop('count-notices', pauseMs, (signal) => refreshGauges(tasks, signal)),
    ];
  }

  onApplicationBootstrap(): void {
    for (const loop of this.loops) loop.start();
  }

  async onModuleDestroy(): Promise<void> {
    await Promise.all([this.chaser.stop(), ...this.loops.map((loop) => loop.stop())]);
  }
}
