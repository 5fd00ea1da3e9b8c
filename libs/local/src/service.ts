import { once } from 'node:events';
import { get, type IncomingMessage } from 'node:http';
import { json } from 'node:stream/consumers';
import { type Child, startChild } from './child';
import { LOOPBACK } from './ports';
import { PROGRAM } from './program';

/** Those that every installation runs. */
export const SERVICES = ['tasks', 'verifier', 'reconciler', 'escalation'] as const;

export type ServiceName = (typeof SERVICES)[number] | 'forge';

export interface ServiceOptions {
  name: ServiceName;
  /** Loopback by default. */
  host?: string;
  port: number;
  env: NodeJS.ProcessEnv;
  log: string;
  /** Default: this build's. */
  program?: string;
}

/** Runs `countersign serve NAME`. */
export const startService = ({
  name,
  host = LOOPBACK,
  port,
  env,
  log,
  program = PROGRAM,
}: ServiceOptions): Promise<Child> =>
  startChild({
    name,
    command: [process.execPath, program, 'serve', name],
    env: { ...env, COUNTERSIGN_HOST: host, COUNTERSIGN_PORT: String(port) },
    cwd: process.cwd(),
    log,
  });

/** What keeps a service from being ready, in its own words. Nothing once it is. */
export async function whyNotReady(port: number, host = LOOPBACK): Promise<string | undefined> {
  try {
    const request = get({ host, port, path: '/readyz', agent: false, signal: AbortSignal.timeout(5000) });
    const [response] = (await once(request, 'response')) as [IncomingMessage];
    const { message = 'no reason given' } = (await json(response)) as { message?: string };
    return response.statusCode === 200 ? undefined : message;
  } catch (error) {
    return (error as Error).message;
  }
}
