import { createHmac } from 'node:crypto';
import { expect } from 'vitest';

const WEBHOOK_SECRET = 'the-secret-of-the-webhook';

/** Its repository is never registered, so each look fails before the service asks `url` anything. */
export const forgesAt = (url: string) =>
  JSON.stringify([
    {
      name: 'gitea',
      type: 'gitea',
      url,
      token: 'token',
      secret: WEBHOOK_SECRET,
      repositories: { unregistered: 'acme/shop' },
    },
  ]);

export async function expectWebhooksAreHeard(url: string) {
  const headers = { 'x-gitea-signature': createHmac('sha256', WEBHOOK_SECRET).update('{}').digest('hex') };
  expect((await fetch(`${url}/webhooks/gitea`, { method: 'POST', headers, body: '{}' })).status).toBe(202);
}
