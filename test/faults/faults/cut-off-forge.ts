import { setTimeout as sleep } from 'node:timers/promises';
import type { Fault } from '../fault';

const LASTS_MS = 3000;

/** The way to the forge fails, for fetches too, at first in part. A call that failed may have acted, or may act later. */
export default {
  holds: ['forge host'],
  joins: true,
  async strike({ forgeHost: { front } }, random) {
    const count = { lost: 0, unanswered: 0, late: 0 };
    front.meddler = async ({ method, response, pass, deliver }) => {
      // A sender writes only after it has read, so no write would be hit if every read failed.
      if (method === 'GET' && random.percent(70)) return pass();
      const fate = random.pick(['lost', 'unanswered', 'late'] as const);
      count[fate]++;
      if (fate === 'unanswered') await deliver();
      if (fate === 'late') setTimeout(deliver, random.between(1000, 5000));
      return random.percent(50) ? response.destroy() : response.writeHead(502).end();
    };
    await sleep(LASTS_MS);
    front.meddler = ({ response }) => (count.lost++, response.destroy());
    await sleep(random.pick([500, 1500]));
    front.meddler = undefined;
    return `${count.lost} calls lost, ${count.unanswered} unanswered, ${count.late} late`;
  },
} satisfies Fault;
