import { type Fault, killAndRestart } from '../fault';

export default {
  holds: ['verifier'],
  strike: (cluster, random) => killAndRestart(random.some(cluster.all('verifier')), random),
} satisfies Fault;
