import type { Output, Parsed } from '@countersign/contracts/operations';
import { notFound } from '@countersign/domain/decision';
import { stepsOf } from '@countersign/domain/floor';
import { poolFor } from '@countersign/domain/pools';
import { Loop } from '@countersign/runtime/loop';
import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { type Call, Handles } from '../handles';
import { Replica } from '../../log/replica';
import { EarlyRuns } from '../../relay/early-runs';
import { BaseRunStore } from '../../store/pools/base-runs';
import { EarlyRunStore } from '../../store/pools/early-runs';
import { poolOf } from '../pools/pool-of';

const CLEAR_MS = 600_000;

/** Keeps runs for the workers of each pool, without reading them. */
@Injectable()
export class BaseRunHandlers implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly clearing = new Loop('clear-base-runs', CLEAR_MS, () => this.clear());

  constructor(
    private readonly runs: BaseRunStore,
    private readonly asked: EarlyRunStore,
    private readonly replica: Replica,
    private readonly early: EarlyRuns,
  ) {}

  onApplicationBootstrap(): void {
    this.clearing.start();
  }

  onModuleDestroy(): Promise<void> {
    return this.clearing.stop();
  }

  @Handles('run_base_early')
  async runEarly({ name, base, pool }: Parsed<'run_base_early'>, { caller }: Call): Promise<Output<'run_base_early'>> {
    const registry = this.replica.registryOf(caller);
    const repository = registry.repositories.get(name) ?? notFound(`There is no repository ${name}.`);
    await this.early.ask({ pool: poolFor(registry, pool), repository, at: { base }, steps: stepsOf(repository) });
    return {};
  }

  @Handles('share_base_run')
  async share({ key, content }: Parsed<'share_base_run'>, { caller }: Call): Promise<Output<'share_base_run'>> {
    await this.runs.save(poolOf(caller), key, Buffer.from(content, 'base64'));
    return {};
  }

  @Handles('read_base_run')
  async read({ keys }: Parsed<'read_base_run'>, { caller }: Call): Promise<Output<'read_base_run'>> {
    return { content: (await this.runs.read(poolOf(caller), keys))?.toString('base64') };
  }

  private async clear(): Promise<void> {
    await this.runs.forgetOld();
    await this.asked.forgetOld();
  }
}
