import { type Fault, fillDisks } from '../fault';

/** A node that runs out of space turns JetStream off until it is started again. */
export default {
  holds: ['nats'],
  async strike({ nats }, random) {
    const node = random.pick(nats);
    const done = await fillDisks([node], random.between(1000, 3000));
    await node.stop();
    await node.start();
    return done;
  },
} satisfies Fault;
