import { join } from 'node:path';
import { redisServer, valkeyServer } from '@countersign/local/programs';
import { shellQuote } from '@countersign/local/run';
import type { CleanContext } from '../clean-context';
import type { Declared } from './declared';
import { findInstalled } from './installed';
import { type Launch, OWN } from './server';

const SCHEME = /^(redis|valkey)$/;

/** A Redis, or else a Valkey, that keeps nothing on disk. It refuses a password unless it asks for one. */
export function redis(context: CleanContext, declared: Declared): Launch {
  const { folder, command, path, mounts } = findInstalled(context, 'redis', redisServer, valkeyServer);
  const port = declared.port(6379, /^REDIS_PORT$/, SCHEME);
  const main = declared.addressIn(/^REDIS_URL$/, SCHEME);
  const password = (main ?? declared.addresses(SCHEME)[0])?.password ?? declared.values(/^REDIS_PASSWORD$/)[0] ?? '';
  const REDIS_URL = main?.url ?? `redis://${password && `:${encodeURIComponent(password)}@`}localhost:${port}`;
  return {
    ...{ name: 'redis', offers: { REDIS_URL }, env: { LC_ALL: 'C', PASSWORD: password }, path, mounts },
    command: `${shellQuote(join(folder, command))} --port ${port} --dir ${OWN} --save '' --requirepass "$PASSWORD"`,
    ready: `: </dev/tcp/127.0.0.1/${port}`,
  };
}
