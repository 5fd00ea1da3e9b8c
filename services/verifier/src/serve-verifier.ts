import { Client } from '@countersign/client/client';
import { poolConsumer, streams, subjects } from '@countersign/contracts/subjects';
import { JetStreamServer } from '@countersign/messaging/jetstream-server';
import { log } from '@countersign/runtime/log';
import { Nats } from '@countersign/runtime/nats';
import { serve } from '@countersign/runtime/serve';
import { CLAIMS } from './claims.controller';
import { readVerifierSettings } from './read-settings';
import { VerifierModule } from './verifier.module';
import { Worker } from './worker/worker';

export async function serveVerifier(): Promise<void> {
  const settings = readVerifierSettings();
  await serve({
    name: 'verifier',
    module: VerifierModule.with(settings),
    callsOn: subjects.pool(settings.pool),
    configure(app) {
      const { slots } = app.get(Worker);
      const strategy = new JetStreamServer(app.get(Nats).connection, {
        pattern: CLAIMS,
        stream: streams.claims,
        consumer: poolConsumer(settings.pool),
        room: (handling) => slots.room(handling),
        open: () => app.get(Client).call('open_pool', {}),
        onError: (err) => log.warn({ err }, 'could not take or finish a claim'),
      });
      app.connectMicroservice({ strategy });
    },
  });
}
