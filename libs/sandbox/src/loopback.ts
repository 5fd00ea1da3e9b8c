import { once } from 'node:events';
import { closeSync, openSync, readlinkSync, writeFileSync } from 'node:fs';
import type { Lifeline } from './lifeline';
import { FD, startBubblewrap } from './start-bubblewrap';
import { SAME_IDS, SANDBOX_ID } from './user';

/**
 * Descriptors of a network namespace that has only a loopback, and of the user namespace that owns it. They alone keep
 * the two alive, so an idle sandbox has no process, and the kernel removes both when the worker dies.
 */
export interface Loopback {
  user: number;
  net: number;
}

// The worker is root in there, so that a program of its own that enters can listen on any port.
const NAMESPACES = '--unshare-user --uid 0 --gid 0 --unshare-net --cap-add CAP_NET_ADMIN --dev-bind / /'.split(' ');

// A closed connection would keep its port for a minute, and fail the next command that listens there without
// SO_REUSEADDR, as Python's socketserver does. A container with a read-only /proc/sys does not allow the setting.
const SCRIPT = 'echo; read -r _ && echo 0 > /proc/sys/net/ipv4/tcp_max_tw_buckets';

/** bubblewrap makes the namespaces, since a host that restricts them makes its exception for that program. */
export async function makeLoopback(bwrap: string, lifeline: Lifeline): Promise<Loopback> {
  const { child, stream, first, closed } = startBubblewrap({
    argv: [bwrap, '--args', `${FD.options}`, '--', '/bin/sh', '-c', SCRIPT],
    options: NAMESPACES,
    stdio: ['pipe', 'pipe', 'pipe'],
    lifeline,
  });
  let complaint = '';
  child.stderr?.on('data', (chunk) => (complaint += chunk));
  const opened: number[] = [];
  try {
    const pid = await first;
    if (pid !== undefined && SANDBOX_ID !== undefined) {
      for (const map of ['uid_map', 'gid_map']) writeFileSync(`/proc/${pid}/${map}`, SAME_IDS);
      stream(FD.mapped).end('1');
    }
    const isReady = await Promise.race([once(stream(1), 'data').then(() => true), closed.then(() => false)]);
    if (!isReady) throw new Error(complaint.trim() || `bubblewrap exited with code ${child.exitCode}`);
    if (readlinkSync(`/proc/${pid}/ns/net`) === readlinkSync('/proc/self/ns/net'))
      throw new Error("it shares the worker's network");
    for (const name of ['user', 'net']) opened.push(openSync(`/proc/${pid}/ns/${name}`, 'r'));
    stream(0).end('\n');
    await closed;
    const [user, net] = opened as [number, number];
    return { user, net };
  } catch (error) {
    for (const fd of opened) closeSync(fd);
    // Without its input the script ends, and changes no setting.
    for (const pipe of child.stdio) pipe?.destroy();
    await closed.catch(() => {});
    throw error;
  }
}

export function closeLoopback({ user, net }: Loopback): void {
  closeSync(user);
  closeSync(net);
}
