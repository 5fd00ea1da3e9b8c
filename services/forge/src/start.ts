import { subjects } from '@countersign/contracts/subjects';
import { serve } from '@countersign/runtime/serve';
import { ForgeModule } from './forge.module';
import { Settings } from './settings';

/** GitHub sends no larger webhook. */
const WEBHOOK_BYTES = 25 * 1024 * 1024;

export async function start(): Promise<void> {
  const providers = [{ provide: Settings, useValue: new Settings() }];
  await serve({
    name: 'forge',
    module: { module: ForgeModule, providers },
    callsOn: subjects.forge,
    http: { bodyLimit: WEBHOOK_BYTES },
    configure(app) {
      // A signature is of the very bytes, and nothing is parsed before it has been checked.
      const http = app.getHttpAdapter().getInstance();
      http.removeAllContentTypeParsers();
      http.addContentTypeParser('*', { parseAs: 'buffer' }, (_, body, done) => done(null, body));
    },
  });
}
