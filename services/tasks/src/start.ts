import { limits } from '@countersign/contracts/limits';
import { streams, subjects } from '@countersign/contracts/subjects';
import { JetStreamServer } from '@countersign/messaging/jetstream-server';
import { log } from '@countersign/runtime/log';
import { Nats } from '@countersign/runtime/nats';
import { serve } from '@countersign/runtime/serve';
import { sendProblem } from './transports/send-problem';
import { migrate } from './migrate';
import { COMMANDS, Topology } from './relay/topology';
import { Settings } from './settings';
import { TasksModule } from './tasks.module';

export async function start(): Promise<void> {
  await migrate(new Settings().env.DATABASE_URL);
  await serve({
    name: 'tasks',
    module: TasksModule,
    port: 7420,
    http: {
      bodyLimit: limits.httpBodyBytes,
      routerOptions: { maxParamLength: 1000 },
      frameworkErrors: (error, _, reply) => void sendProblem(reply as never, error),
    },
    configure(app) {
      for (const [consumer, subject] of Object.entries(COMMANDS)) {
        const strategy = new JetStreamServer(app.get(Nats).connection, {
          pattern: subjects.commands,
          stream: streams.commands,
          consumer,
          jobsOf: (message) => [message],
          jobsPerMessage: 1,
          concurrency: () => 1,
          open: () => app.get(Topology).openCommands(consumer, subject),
          onError: (err) => log.warn({ err }, 'durable commands are held up'),
        });
        app.connectMicroservice({ strategy }, { deferInitialization: true });
      }
    },
  });
}
