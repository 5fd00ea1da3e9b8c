import type { Output } from '@countersign/contracts/operations';
import { Slug } from '@countersign/contracts/scalars';
import { poolOfConsumer, streams } from '@countersign/contracts/subjects';
import { Loop } from '@countersign/runtime/loop';
import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { Replica } from '../../log/replica';
import { BY_SETTINGS, type Origin } from '../../log/submission';
import { Writer } from '../../log/writer';
import { Topology } from '../../relay/topology';
import { Settings } from '../../settings';
import { AllPools } from '../../store/pools/pools';
import { type Call, Handles } from '../handles';
import { poolOf } from './pool-of';

const TRY_AGAIN_MS = 2000;

/** Records the pools that exist without an admin's word. */
@Injectable()
export class PoolAdoption implements OnApplicationBootstrap, OnModuleDestroy {
  /** Tasks starts without NATS, so the queues are read once it answers. */
  private readonly opened = new Loop('adopt-opened-pools', TRY_AGAIN_MS, () => this.adoptOpened());

  constructor(
    private readonly writer: Writer,
    private readonly replica: Replica,
    private readonly topology: Topology,
    private readonly stored: AllPools,
    private readonly settings: Settings,
  ) {}

  async onApplicationBootstrap(): Promise<void> {
    await this.adopt([...this.settings.env.COUNTERSIGN_POOLS, ...(await this.stored.named())]);
    this.opened.start();
  }

  onModuleDestroy(): Promise<void> {
    return this.opened.stop();
  }

  @Handles('open_pool')
  async open(_: unknown, call: Call): Promise<Output<'open_pool'>> {
    const pool = poolOf(call.caller);
    await this.adopt([pool], call);
    await this.topology.openPool(pool);
    return {};
  }

  /** A worker opens only a queue that is missing, and an upgrade or a restore leaves the queues as they are. */
  private async adoptOpened(): Promise<void> {
    await this.topology.ensureStreams();
    const names = [];
    for await (const { name } of (await this.topology.manager()).consumers.list(streams.claims)) names.push(name);
    await this.adopt(names.flatMap((name) => poolOfConsumer(name) ?? []));
    void this.opened.stop();
  }

  private async adopt(pools: string[], origin: Origin = { caller: BY_SETTINGS }): Promise<void> {
    const names = pools.filter((name) => !this.replica.installation.pools.has(name) && Slug.safeParse(name).success);
    if (names.length > 0) await this.writer.submit('adopt_pools', { names }, origin);
  }
}
