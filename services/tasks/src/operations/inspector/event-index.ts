import { Loop } from '@countersign/runtime/loop';
import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { BlockIndex } from '../../store/search/block-index';

/** Keeps the blocks and the counts up with the log. Queries read what it has not reached from the log itself. */
@Injectable()
export class EventIndex implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly loop = new Loop('index-events', 1000, () => this.pass());
  private seen = 0;

  constructor(private readonly blocks: BlockIndex) {}

  onApplicationBootstrap(): void {
    this.loop.start();
  }

  async onModuleDestroy(): Promise<void> {
    await this.loop.stop();
    // The lease runs out by itself when Postgres cannot be told.
    await Promise.allSettled([this.blocks.lease.release()]);
  }

  private async pass(): Promise<void> {
    if (!(await this.blocks.lease.take())) return;
    const head = await this.blocks.head();
    const quiet = head === this.seen;
    this.seen = head;
    if (await this.blocks.count(head)) return this.loop.nudge();
    // What serves only searches costs the most, so while events are arriving it gets one block a second.
    if ((await this.blocks.index()) && quiet) this.loop.nudge();
  }
}
