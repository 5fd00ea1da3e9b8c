import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Client } from '@countersign/client/client';
import { httpClient } from '@countersign/client/http';
import { type Local, startLocal } from '@countersign/local/start-local';
import { printText } from '../output';
import { type Hire, runFleet } from './fleet';
import { openShop, type Shop } from './shop';
import { tellStory } from './story';

async function perform(
  { connection: { url, admin_token }, data }: Local,
  shop: Shop,
  keep: AbortSignal | undefined,
): Promise<void> {
  const clients: Client[] = [];
  const connect = (token = ''): Client => clients[clients.push(httpClient({ url, token })) - 1] as Client;
  const admin = connect(admin_token);
  const hire: Hire = async (actor) => connect((await admin.call('create_actor', actor)).token);
  try {
    await admin.call('register_repository', { name: 'shop', url: shop.folder });
    const owner = await hire({ name: 'owner', roles: ['assigner'] });
    const lead = await hire({ name: 'lead', roles: ['viewer'] });
    const builder = await hire({ name: 'builder', roles: ['worker'], manager: 'lead' });
    await tellStory({ admin, owner, builder, lead }, shop);
    if (!keep)
      return printText(
        '\nEach outcome was asserted. `demo --keep` leaves a fleet running, to explore in the inspector.',
      );

    const link = await admin.call('create_sign_in_link', {});
    printText(`\nFour scripted agents are now at work. Watch them at\n\n  ${link.url}\n`);
    printText(`For the command line: export COUNTERSIGN_DATA=${data}\nCtrl-C stops it, and removes the data.`);
    await runFleet(owner, hire, shop, keep);
  } finally {
    await Promise.all(clients.map((client) => client.close()));
  }
}

export async function demo({ keep }: { keep?: boolean }): Promise<void> {
  const folder = await mkdtemp(join(tmpdir(), 'countersign-demo-'));
  const stopping = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => stopping.abort());
  let shop: Shop | undefined;
  let local: Local | undefined;
  try {
    printText('Starting Postgres, NATS and the four services…\n');
    shop = await openShop(join(folder, 'shop'));
    // The demo's escalations are not for the user's real webhooks.
    local = await startLocal({
      data: join(folder, 'data'),
      port: 0,
      env: { COUNTERSIGN_WEBHOOKS: '', COUNTERSIGN_WEBHOOKS_FILE: '' },
      report: console.error,
    });
    await perform(local, shop, keep ? stopping.signal : undefined);
  } finally {
    shop?.close();
    await local?.stop();
    await rm(folder, { recursive: true, force: true });
  }
}
