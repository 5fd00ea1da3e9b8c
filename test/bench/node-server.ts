import { join } from 'node:path';
import { startChild } from '@countersign/local/child';
import { freePort, LOOPBACK } from '@countersign/local/ports';
import type { Scope } from './scope';

export interface NodeServer {
  pid: number;
  url: string;
}

/** Runs a script of this folder that listens on `PORT` and then prints "ready". It inherits no setting but PATH. */
export async function startNodeServer(scope: Scope, script: string, env: NodeJS.ProcessEnv = {}): Promise<NodeServer> {
  const [folder, port] = [scope.folder(), await freePort()];
  const child = await startChild({
    name: script,
    command: [process.execPath, join(import.meta.dirname, script)],
    env: { PATH: process.env.PATH, NODE_ENV: 'production', PORT: String(port), ...env },
    cwd: folder,
    log: join(folder, 'log'),
    stopSignal: 'SIGKILL',
  });
  scope.defer(child.stop);
  await child.until(() => /^ready$/m.test(child.output()));
  return { pid: child.pid, url: `http://${LOOPBACK}:${port}` };
}

export const startCheckServer = (scope: Scope): Promise<NodeServer> => startNodeServer(scope, 'check-server.js');

export const checksReceived = async ({ url }: NodeServer): Promise<number> =>
  Number(await (await fetch(`${url}/count`)).text());
