import { type Fault, killAndRestart } from '../fault';

/** Every process at once, so that none writes out what it holds in memory. */
export default {
  holds: ['postgres'],
  strike: ({ postgres }, random) => killAndRestart([postgres], random, { children: true }),
} satisfies Fault;
