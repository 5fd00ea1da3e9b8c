import { setTimeout as sleep } from 'node:timers/promises';
import type { Fault } from '../fault';

const LASTS_MS = 3000;
const LONGEST_DELAY_MS = 1000;
/** Calls, dispatches, reports, events and replies. */
const OURS = /^H?PUB (countersign|_INBOX)\./;

/** Of what anyone publishes, some comes twice and some comes after later messages. */
export default {
  holds: ['messages'],
  async strike({ natsLinks }, random) {
    const count = { doubled: 0, delayed: 0 };
    for (const link of natsLinks) {
      link.meddler = (message, { server }) => {
        if (!OURS.test(message.toString('latin1', 0, 20)) || !random.percent(30)) return false;
        const delayed = random.percent(40);
        count[delayed ? 'delayed' : 'doubled']++;
        setTimeout(() => server.write(message), random.between(0, random.pick([20, LONGEST_DELAY_MS])));
        return delayed;
      };
    }
    await sleep(LASTS_MS);
    for (const link of natsLinks) link.meddler = undefined;
    await sleep(LONGEST_DELAY_MS);
    return `${count.doubled} doubled, ${count.delayed} delayed`;
  },
} satisfies Fault;
