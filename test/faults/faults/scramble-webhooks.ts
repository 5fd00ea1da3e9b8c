import { setTimeout as sleep } from 'node:timers/promises';
import type { Fault } from '../fault';

const LASTS_MS = 4000;
/** Copies that come at once set the replicas racing, and the others come after later pushes. */
const COPIES_AFTER_MS = [0, 0, 0, 1500, 5000];

/** Each webhook is dropped, or comes many times. */
export default {
  holds: ['webhooks'],
  joins: true,
  async strike({ forgeHost: { webhooks } }, random) {
    const count = { dropped: 0, repeated: 0 };
    webhooks.meddler = ({ response, deliver }) => {
      const fate = random.pick(['dropped', 'repeated'] as const);
      count[fate]++;
      if (fate === 'repeated') for (const ms of COPIES_AFTER_MS) setTimeout(deliver, ms);
      response.end();
    };
    await sleep(LASTS_MS);
    webhooks.meddler = undefined;
    return `${count.dropped} dropped, ${count.repeated} repeated`;
  },
} satisfies Fault;
