import { join } from 'node:path';
import { defaultDataFolder } from './folders';
import { readPrivateJson } from './private-file';

/** How to reach a running `countersign up`. */
export interface Connection {
  url: string;
  admin_token: string;
  database_url: string;
  /** The user `tasks`, who may do anything. */
  nats_url: string;
  orchestrator_nats_url: string;
  /** No terminal holds the server, so `init` may restart it. */
  background?: boolean;
}

export const connectionFile = (data: string): string => join(data, 'connection.json');

/** The file is there from when `up` is ready until it stops. */
export const readConnection = (data = defaultDataFolder()): Connection | undefined =>
  readPrivateJson<Connection>(connectionFile(data));
