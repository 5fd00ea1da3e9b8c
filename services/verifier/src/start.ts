import { Client } from '@countersign/client/client';
import { lanes, poolConsumer, runsPerMessage, streams, subjects } from '@countersign/contracts/subjects';
import { JetStreamServer } from '@countersign/messaging/jetstream-server';
import { Health } from '@countersign/runtime/health';
import { log } from '@countersign/runtime/log';
import { Nats } from '@countersign/runtime/nats';
import { serve } from '@countersign/runtime/serve';
import { CLAIMS, deliveriesIn } from './claims.controller';
import { readVerifierSettings } from './read-settings';
import { scanInThreads } from './scans/threads';
import { VerifierModule } from './verifier.module';
import { Jobs } from './worker/jobs';

const NEW_POOL = 'If this pool was added by reloading NATS, restart NATS';

export async function start(): Promise<void> {
  const settings = readVerifierSettings();
  scanInThreads();
  await serve({
    name: 'verifier',
    module: VerifierModule.with(settings),
    callsOn: subjects.pool(settings.pool),
    configure(app) {
      const { slots } = app.get(Jobs);
      const capacity = { sandbox: () => slots.capacity, http: () => settings.httpConcurrency };
      const queues = lanes.map((lane) => {
        const strategy = new JetStreamServer(app.get(Nats).connection, {
          pattern: CLAIMS,
          stream: streams.claims,
          consumer: poolConsumer(settings.pool, lane),
          jobsOf: deliveriesIn,
          jobsPerMessage: runsPerMessage[lane],
          concurrency: capacity[lane],
          open: () => app.get(Client).call('open_pool', {}),
          onError: (err) => log.warn({ err, lane }, 'could not take or finish a claim'),
        });
        app.connectMicroservice({ strategy });
        return strategy;
      });
      app.get(Health).require('queue', () => {
        const obstacle = queues.find((queue) => queue.obstacle)?.obstacle;
        return obstacle === undefined || `${obstacle}. ${NEW_POOL}`;
      });
    },
  });
}
