import type { Fault } from '../fault';

/** Each service's replicas get SIGTERM and come back in turn, as in an upgrade. */
export default {
  holds: ['tasks', 'verifier', 'reconciler', 'escalation'],
  async strike(cluster, random) {
    const rolls = (['tasks', 'verifier', 'reconciler', 'escalation'] as const).map(async (kind) => {
      for (const service of random.shuffled(cluster.all(kind))) {
        await service.stop();
        await service.start();
      }
    });
    await Promise.all(rolls);
    return 'every service';
  },
} satisfies Fault;
