import { spawn } from 'node:child_process';
import { Socket as UdpSocket } from 'node:dgram';
import { once } from 'node:events';
import type { Server } from 'node:net';
import type { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import type { Loopback } from './loopback';

export interface Ports {
  /** Each is taken on all of the loopback's addresses. */
  tcp: number[];
  udp: { address: string; port: number };
}

/** Sockets on a sandbox's loopback that the worker holds. They last until they are closed. */
export interface Listeners {
  tcp: Server[];
  udp: UdpSocket;
}

const HAND_OVER = `
const { tcp, udp } = JSON.parse(process.argv[1]);
const sockets = tcp.map((port) => require('node:net').createServer().listen(port));
sockets.push(require('node:dgram').createSocket('udp4').bind(udp));
for (const socket of sockets) socket.on('listening', () => process.send('', socket));
process.on('disconnect', process.exit);`;

/**
 * A socket stays in the network namespace where it was made, whoever holds it. So a process makes them there, hands
 * them over and ends, and nothing of ours runs beside the sandbox's commands.
 */
export async function listenOn({ user, net }: Loopback, ports: Ports): Promise<Listeners> {
  const enter = ['--preserve-credentials', '--user=/proc/self/fd/4', '--net=/proc/self/fd/5'];
  const child = spawn('nsenter', [...enter, process.execPath, '-e', HAND_OVER, JSON.stringify(ports)], {
    detached: true,
    env: { PATH: process.env.PATH },
    stdio: ['ignore', 'ignore', 'pipe', 'ipc', user, net],
  });
  const tcp: Server[] = [];
  let udp: UdpSocket | undefined;
  child.on('message', (_message, socket) => {
    if (socket instanceof UdpSocket) udp = socket;
    else tcp.push(socket as Server);
    if (udp && tcp.length === ports.tcp.length) child.disconnect();
  });
  const [complaint] = await Promise.all([text(child.stderr as Readable), once(child, 'exit')]);
  if (udp && tcp.length === ports.tcp.length) return { tcp, udp };
  for (const socket of [udp, ...tcp]) socket?.close();
  throw new Error(/^\w*Error.*/m.exec(complaint)?.[0] ?? complaint.trim());
}
