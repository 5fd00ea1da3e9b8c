import 'reflect-metadata';
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { Client } from '@countersign/client/client';
import { serviceClient } from '@countersign/client/nats';
import { connectNats } from '@countersign/messaging/connect';
import { type DynamicModule, type LoggerService, Module, type Provider, type Type } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { FastifyAdapter, type NestFastifyApplication } from '@nestjs/platform-fastify';
import type { FastifyServerOptions } from 'fastify';
import { collectDefaultMetrics } from 'prom-client';
import { z } from 'zod';
import { Health } from './health';
import { log } from './log';
import { Nats } from './nats';
import { ProbesController } from './probes.controller';
import { readSettings } from './settings';
import { startTracing } from './tracing';

export interface Service {
  name: string;
  /** Its providers can inject `Nats`, `Health` and, given `callsOn`, the `Client`. */
  module: Type | DynamicModule;
  /** The subject on which the service calls tasks. */
  callsOn?: string;
  /** Default: a free one. */
  port?: number;
  http?: FastifyServerOptions;
  /** Runs before the application starts, to connect a transport or to set up Fastify. */
  configure?: (app: NestFastifyApplication) => void | Promise<void>;
}

const LAST_FLUSH_MS = 1000;

const nestLogger: LoggerService = {
  log: (message) => log.debug(message),
  warn: (message) => log.warn(message),
  error: (err, stack) => log.error(err instanceof Error ? { err } : { stack }, String(err)),
};

@Module({})
class RuntimeModule {}

/** Runs one service with logs, probes, metrics and traces, and drains it on SIGTERM. */
export async function serve(service: Service): Promise<void> {
  const settings = readSettings({
    NATS_URL: z.string(),
    COUNTERSIGN_HOST: z.string().default('127.0.0.1'),
    COUNTERSIGN_PORT: z.coerce
      .number()
      .int()
      .min(0)
      .max(65_535)
      .default(service.port ?? 0),
  });
  // V8 lets the heap grow to four times what is live. Twice keeps tasks near 220 MB under full load, in place of 320.
  setFlagsFromString('--heap-growing-percent=100');
  // Calls that wait look long-lived, so V8 would make their like in the old space, where they keep young garbage alive.
  setFlagsFromString('--no-allocation-site-pretenuring');
  log.setBindings({ service: service.name });
  collectDefaultMetrics({ eventLoopMonitoringPrecision: 100 });
  const flushSpans = await startTracing(service.name);
  log.info('connecting to NATS');
  const connection = await connectNats(settings.NATS_URL, { name: `countersign-${service.name}`, patient: true });

  const providers: Provider[] = [Health, { provide: Nats, useValue: new Nats(connection) }];
  if (service.callsOn) providers.push({ provide: Client, useValue: serviceClient(connection, service.callsOn) });
  const runtime = { module: RuntimeModule, global: true, providers, exports: providers };
  const app = await NestFactory.create<NestFastifyApplication>(
    { ...runtime, controllers: [ProbesController], imports: [service.module] },
    new FastifyAdapter({ ...service.http, skipMiddie: true } as never),
    { logger: nestLogger, abortOnError: false, bodyParser: false },
  );
  // tasks takes commands over HTTP without NATS. The other services can do nothing without it.
  if (service.callsOn) app.get(Health).require('nats', () => app.get(Nats).connected);
  await service.configure?.(app);
  await app.init();
  await app.startAllMicroservices();
  await app.listen(settings.COUNTERSIGN_PORT, settings.COUNTERSIGN_HOST);

  let draining: Promise<void> | undefined;
  const drain = async (): Promise<void> => {
    log.info('draining');
    app.get(Health).require('not draining', () => false);
    await app.close();
    await Promise.race([Promise.allSettled([connection.flush(), flushSpans()]), sleep(LAST_FLUSH_MS)]);
    process.exit(0);
  };
  for (const signal of ['SIGTERM', 'SIGINT']) process.on(signal, () => void (draining ??= drain()));
  // The client gives up only on a refused login. Ending the process lets its supervisor show that, and try again.
  void connection.closed().then((err) => {
    log.fatal({ err }, 'the NATS connection closed');
    process.exit(1);
  });

  const { port } = app.getHttpServer().address() as AddressInfo;
  log.info({ port }, 'ready');
  process.send?.({ ready: true, port });
}
