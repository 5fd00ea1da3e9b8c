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
import { checkClaim } from './check-claim';
import { ClaimsController } from './claims.controller';
import { type CleanContext, openCleanContext } from './clean-context';
import { withReview } from './review/with-review';
import type { PoolSettings } from './settings';
import { sandboxReady } from './worker/metrics';
import { VoidRuns } from './worker/void-runs';
import { Worker, type WorkerSettings } from './worker/worker';

const CLEAN_CONTEXT = Symbol('the clean context');

@Module({ controllers: [ClaimsController] })
export class VerifierModule implements OnModuleInit, OnModuleDestroy, OnApplicationShutdown {
  static with(settings: PoolSettings & WorkerSettings): DynamicModule {
    return {
      module: VerifierModule,
      providers: [
        { provide: CLEAN_CONTEXT, useFactory: () => openCleanContext(settings) },
        {
          provide: Worker,
          inject: [CLEAN_CONTEXT, Client, Nats],
          useFactory: (context: CleanContext, tasks: Client, nats: Nats) =>
            new Worker(
              settings,
              withReview((dispatch, signal) => checkClaim(dispatch, context, signal), context),
              tasks,
              new VoidRuns(nats.connection),
            ),
        },
      ],
    };
  }

  constructor(
    @Inject(CLEAN_CONTEXT) private readonly context: CleanContext,
    private readonly worker: Worker,
    private readonly health: Health,
  ) {}

  onModuleInit(): void {
    const { sandboxFault, settings } = this.context;
    if (sandboxFault) log.error({ reason: sandboxFault }, 'no sandbox: only HTTP steps can be checked');
    this.health.require('sandbox', () => !sandboxFault);
    sandboxReady.set({ pool: settings.pool }, Number(!sandboxFault));
  }

  /** Nest closes the transport, which waits for every report, between this hook and the next. */
  onModuleDestroy(): void {
    this.worker.drain();
  }

  onApplicationShutdown(): Promise<void> {
    return this.context.close();
  }
}
