import { setTimeout as sleep } from 'node:timers/promises';
import type { Fault } from '../fault';

const LASTS_MS = 3000;

/** The forge answers every call and fetch with 429, and says when to come back. */
export default {
  holds: ['forge host'],
  joins: true,
  async strike({ forgeHost: { front } }) {
    const ends = performance.now() + LASTS_MS;
    let refused = 0;
    front.meddler = ({ response }) => {
      refused++;
      response.writeHead(429, { 'retry-after': Math.max(1, Math.ceil((ends - performance.now()) / 1000)) }).end();
    };
    await sleep(LASTS_MS);
    front.meddler = undefined;
    return `${refused} calls refused`;
  },
} satisfies Fault;
