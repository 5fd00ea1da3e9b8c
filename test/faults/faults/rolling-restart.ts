import { type ServiceName, SERVICES } from '@countersign/local/service';
import type { Fault } from '../fault';

const KINDS: ServiceName[] = [...SERVICES, 'forge'];

/** Each service's replicas get SIGTERM and come back in turn, as in an upgrade. */
export default {
  holds: KINDS,
  async strike(cluster, random) {
    const rolls = KINDS.map(async (kind) => {
      for (const service of random.shuffled(cluster.all(kind))) {
        await service.stop();
        await service.start();
      }
    });
    await Promise.all(rolls);
    return 'every service';
  },
} satisfies Fault;
