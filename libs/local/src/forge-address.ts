// Where the forge service of `up` takes webhooks. It has a port of its own, so opening that one opens no API.
import { isIP, isIPv6 } from 'node:net';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { freePort, LOOPBACK, tryPort } from './ports';
import { readPrivateJson, writePrivateJson } from './private-file';

/** It is below the ports that the kernel hands out, so no connection takes it while the server is down. */
const USUAL_PORT = 7421;
const NEIGHBOURS = 50;
const EVERY_ADDRESS = ['0.0.0.0', '::'];

export interface Address {
  host: string;
  port: number;
}

interface ForgeAddress extends Address {
  /** The port that webhooks are sent to, when another program has taken it. */
  displacedFrom?: number;
}

export function askedAddress(env: NodeJS.ProcessEnv): { host: string; port?: number } {
  const [host, port] = [env.COUNTERSIGN_FORGE_HOST || LOOPBACK, env.COUNTERSIGN_FORGE_PORT];
  if (!isIP(host)) throw new Error('COUNTERSIGN_FORGE_HOST must be an IP address of this machine, or 0.0.0.0 for all.');
  if (port && !(/^[1-9]\d*$/.test(port) && Number(port) < 65_536))
    throw new Error('COUNTERSIGN_FORGE_PORT must be a number from 1 to 65535.');
  return { host, port: port ? Number(port) : undefined };
}

/** The port is remembered, since a forge's admin has typed it in. Polling goes on without it, so its loss stops nothing. */
export async function chooseForgeAddress(data: string, env: NodeJS.ProcessEnv, apiPort: number): Promise<ForgeAddress> {
  const { host, port: asked } = askedAddress(env);
  await tryPort(0, host).catch((cause) => {
    throw new Error(`COUNTERSIGN_FORGE_HOST is ${host}, which is no address of this machine.`, { cause });
  });
  const isFree = async (port: number): Promise<boolean> => port !== apiPort && (await freePort(port, host)) === port;
  async function anyFree(): Promise<number> {
    for (let port = USUAL_PORT; port < USUAL_PORT + NEIGHBOURS; port++) if (await isFree(port)) return port;
    return freePort(0, host);
  }

  const file = join(data, 'forge-port.json');
  const port = asked ?? readPrivateJson<number>(file) ?? (await anyFree());
  if (await isFree(port)) {
    writePrivateJson(file, port);
    return { host, port };
  }
  if (asked) throw new Error(`Port ${asked} is taken, or closed to this user. Give another COUNTERSIGN_FORGE_PORT.`);
  return { host, port: await anyFree(), displacedFrom: port };
}

/** The address at which this machine reaches it. */
export const ownHost = ({ host }: Address): string => (EVERY_ADDRESS.includes(host) ? LOOPBACK : host);

export const inUrl = (host: string): string => (isIPv6(host) ? `[${host}]` : host);

export const webhookUrl = ({ host, port }: Address, forge: string): string =>
  `http://${EVERY_ADDRESS.includes(host) ? hostname() : inUrl(host)}:${port}/webhooks/${forge}`;
