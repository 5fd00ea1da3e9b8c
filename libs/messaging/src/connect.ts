import { limits } from '@countersign/contracts/limits';
import { subjects } from '@countersign/contracts/subjects';
import { connect, type NatsConnection } from '@nats-io/transport-node';

/**
 * Connects to `nats://user:password@host:port`, or to several separated by commas, and reconnects for ever.
 * `tls://` requires TLS. With `patient`, the first connection is waited for too.
 */
export async function connectNats(
  url: string,
  { name = 'countersign', patient = false } = {},
): Promise<NatsConnection> {
  const servers = url.split(',').map((server) => new URL(server.trim()));
  const login = servers.find((server) => server.username);
  const user = login && decodeURIComponent(login.username);
  const connection = await connect({
    name,
    servers: servers.map((server) => server.host),
    ...(user && { user, pass: decodeURIComponent(login.password), inboxPrefix: subjects.inbox(user) }),
    ...(servers.some((server) => server.protocol === 'tls:') && { tls: {} }),
    waitOnFirstConnect: patient,
    maxReconnectAttempts: -1,
    reconnectTimeWait: 250,
    // A server that is given by name and then advertises others could lead around a proxy or out of a TLS name.
    ignoreClusterUpdates: true,
    timeout: 5000,
    // The default notices a dead peer after four minutes.
    pingInterval: 3000,
    // Capturing a stack for every request halves the rate of requests.
    noAsyncTraces: true,
  });
  // A publish past the server's limit throws, which would end a service at its first large batch.
  const allowed = connection.info?.max_payload ?? Infinity;
  if (allowed >= limits.natsMessageBytes) return connection;
  await connection.close();
  throw new Error(
    `NATS takes messages of ${allowed} bytes. Set its max_payload to ${limits.natsMessageBytes} or more.`,
  );
}
