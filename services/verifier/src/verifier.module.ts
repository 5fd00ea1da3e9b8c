import { Client } from '@countersign/client/client';
import { Health } from '@countersign/runtime/health';
import { log } from '@countersign/runtime/log';
import { Nats } from '@countersign/runtime/nats';
import {
  type DynamicModule,
  Inject,
  Module,
  type OnApplicationShutdown,
  type OnModuleDestroy,
  type OnModuleInit,
} from '@nestjs/common';
import { ClaimsController } from './claims.controller';
import { type CleanContext, openCleanContext } from './clean-context';
import { EarlyRuns } from './early/early-runs';
import { runsOfPool } from './runs/runs-of-pool';
import type { PoolSettings } from './settings';
import { BranchChecks } from './worker/branch-checks';
import { Jobs, type WorkerSettings } from './worker/jobs';
import { sandboxReady } from './worker/metrics';
import { Trials } from './worker/trials';
import { VoidRuns } from './worker/void-runs';
import { Worker } from './worker/worker';

const CLEAN_CONTEXT = Symbol('the clean context');

@Module({ controllers: [ClaimsController] })
export class VerifierModule implements OnModuleInit, OnModuleDestroy, OnApplicationShutdown {
  static with(settings: PoolSettings & WorkerSettings): DynamicModule {
    return {
      module: VerifierModule,
      providers: [
        { provide: CLEAN_CONTEXT, useFactory: () => openCleanContext(settings) },
        { provide: Jobs, inject: [CLEAN_CONTEXT], useFactory: (context: CleanContext) => new Jobs(settings, context) },
        {
          provide: VoidRuns,
          inject: [Nats],
          useFactory: (nats: Nats) => new VoidRuns(nats.connection, settings.pool),
        },
        Worker,
        Trials,
        BranchChecks,
        EarlyRuns,
      ],
    };
  }

  constructor(
    @Inject(CLEAN_CONTEXT) private readonly context: CleanContext,
    private readonly jobs: Jobs,
    private readonly health: Health,
    private readonly tasks: Client,
  ) {}

  onModuleInit(): void {
    const { sandboxFault, settings, baseRuns } = this.context;
    baseRuns.shareThrough(runsOfPool(this.tasks));
    if (sandboxFault) log.error({ reason: sandboxFault }, 'no sandbox: only HTTP steps can be checked');
    this.health.require('sandbox', () => !sandboxFault);
    sandboxReady.set({ pool: settings.pool }, Number(!sandboxFault));
  }

  /** Nest closes the transport, which waits for every report, between this hook and the next. */
  onModuleDestroy(): void {
    this.jobs.drain();
  }

  onApplicationShutdown(): Promise<void> {
    return this.context.close();
  }
}
