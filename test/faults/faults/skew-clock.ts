import { setTimeout as sleep } from 'node:timers/promises';
import type { Fault } from '../fault';

const SKEWS_SECONDS = [-86_400, -600, -20, 20, 600, 86_400];

/** Clocks jump, each its own way, and jump back. */
export default {
  holds: ['clocks'],
  async strike(cluster, random) {
    const skews = random.some(cluster.services).map((service) => ({ service, seconds: random.pick(SKEWS_SECONDS) }));
    for (const { service, seconds } of skews) service.skewClock(seconds * 1000);
    await sleep(4000);
    for (const { service } of skews) service.skewClock(0);
    return skews.map(({ service, seconds }) => `${service.name} ${seconds} s`).join(', ');
  },
} satisfies Fault;
