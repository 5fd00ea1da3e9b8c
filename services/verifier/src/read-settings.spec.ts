import { afterEach, expect, it, vi } from 'vitest';
import { readVerifierSettings } from './read-settings';

function read(env: Record<string, string>) {
  for (const [name, value] of Object.entries({ NATS_URL: 'nats://user:word@bus,tls://[::1]:4333', ...env }))
    vi.stubEnv(name, value);
  return readVerifierSettings();
}
afterEach(() => void vi.unstubAllEnvs());

it('lends nothing unless told to, and counts NATS among its own servers', () => {
  expect(read({ COUNTERSIGN_OWN_SERVERS: 'tasks:8080, db:5432' })).toMatchObject({
    lends: { env: {}, files: [], network: false },
    ownServers: ['tasks:8080', 'db:5432', 'bus:4222', '[::1]:4333'],
  });
});

it.each([
  ['COUNTERSIGN_LEND_ENV', 'NEVER_SET'],
  ['COUNTERSIGN_LEND_FILES', 'relative/config'],
  ['COUNTERSIGN_LEND_NETWORK', 'perhaps'],
  ['COUNTERSIGN_OWN_SERVERS', 'http://tasks:8080'],
  ['COUNTERSIGN_ALLOW_HOSTS', 'nexus:8081, http://nexus'],
  ['COUNTERSIGN_CONCURRENCY', '0'],
])('names %s when it is %s', (name, value) => expect(() => read({ [name]: value })).toThrow(name));
