import { type AddressInfo, createServer } from 'node:net';

export const LOOPBACK = '127.0.0.1';

export function tryPort(port: number, host: string): Promise<number> {
  return new Promise((resolve, reject) => {
    const server = createServer().once('error', reject);
    server.listen(port, host, () => {
      const { port: bound } = server.address() as AddressInfo;
      server.close(() => resolve(bound));
    });
  });
}

/** `preferred` if nothing listens there, otherwise any free port. */
export const freePort = (preferred = 0, host = LOOPBACK): Promise<number> =>
  tryPort(preferred, host).catch(() => tryPort(0, host));

/** Ports that are free and differ from each other and from `taken`. */
export async function freePorts(count: number, taken: number[] = []): Promise<number[]> {
  const ports = new Set(taken);
  while (ports.size < new Set(taken).size + count) ports.add(await freePort());
  return [...ports].slice(-count);
}

/** Another process can take a port between our look and the server's bind, so a start that fails that way is repeated. */
export async function onFreePort<T>(preferred: number | undefined, start: (port: number) => Promise<T>): Promise<T> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await start(await freePort(preferred));
    } catch (error) {
      if (attempt === 3 || !/address already in use/i.test(String(error))) throw error;
    }
  }
}
