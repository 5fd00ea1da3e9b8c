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
  /** By name, the NATS URL of each orchestrator in COUNTERSIGN_ORCHESTRATORS. */
  orchestrators?: Record<string, string | undefined>;
  /** Present when the forge service runs. */
  forge?: {
    /** Where each forge is to send its webhooks. */
    webhooks: string[];
    /** The port that it had before, when another program has taken that. */
    displaced_from?: number;
    /** Of the settings that it was started with. */
    digest: string;
  };
  /** No terminal holds the server, so `init` may restart it. */
  background?: boolean;
}

export const connectionFile = (data: string): string => join(data, 'connection.json');

/** The file is there from when `up` is ready until it stops. */
export const readConnection = (data = defaultDataFolder()): Connection | undefined =>
  readPrivateJson<Connection>(connectionFile(data));
