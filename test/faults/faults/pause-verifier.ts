import { LEASE_MS } from '@countersign/messaging/jetstream-server';
import type { Fault } from '../fault';

/** The worker wakes to find that its claims went to others, and that its steps' timeouts have passed. */
export default {
  holds: ['verifier'],
  async strike(cluster, random) {
    const worker = random.pick(cluster.all('verifier'));
    await worker.pause(LEASE_MS + random.between(500, 2500));
    return worker.name;
  },
} satisfies Fault;
