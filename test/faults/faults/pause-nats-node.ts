import type { Fault } from '../fault';

/** To its peers and its clients the node is behind a partition: no connection closes, and nothing is answered. */
export default {
  holds: ['nats'],
  async strike({ nats }, random) {
    const node = random.pick(nats);
    await node.pause(random.between(2000, 10_000));
    return node.name;
  },
} satisfies Fault;
