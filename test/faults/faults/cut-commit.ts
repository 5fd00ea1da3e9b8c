import { setTimeout as sleep } from 'node:timers/promises';
import type { Fault } from '../fault';

const CUTS = 25;
const PATIENCE_MS = 20_000;
/** How the names of the prepared statements start, as a Bind message holds them. */
const APPEND = '\0append-';

/** tasks loses the connection with an append under way, and Postgres commits it: at once, or after tasks has moved on. */
export default {
  holds: ['postgres', 'tasks'],
  async strike(cluster, random) {
    const links = cluster.all('tasks').map(({ postgresLink }) => postgresLink!);
    let cuts = 0;
    for (const link of links) {
      link.meddler = (message, { client, server }) => {
        if (!message.includes(APPEND) || !random.percent(30)) return false;
        cuts++;
        client.destroy();
        setTimeout(() => server.end(message), random.pick([0, 0, 50, 1500]));
        return true;
      };
    }
    for (const end = performance.now() + PATIENCE_MS; cuts < CUTS && performance.now() < end;) await sleep(100);
    for (const link of links) link.meddler = undefined;
    if (cuts === 0) throw new Error('No append was seen, so no commit was cut.');
    return `${cuts} commits`;
  },
} satisfies Fault;
