import type { Fault } from '../fault';

/** Past the relay's lease. The replica wakes with a stale head, a stale cursor and calls that were repeated elsewhere. */
export default {
  holds: ['tasks'],
  async strike(cluster, random) {
    const replica = random.pick(cluster.all('tasks'));
    await replica.pause(random.between(3500, 7000));
    return replica.name;
  },
} satisfies Fault;
