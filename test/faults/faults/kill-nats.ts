import { type Fault, killAndRestart } from '../fault';

/** A minority, a majority or the whole cluster. */
export default {
  holds: ['nats'],
  strike: ({ nats }, random) => killAndRestart(random.some(nats), random),
} satisfies Fault;
