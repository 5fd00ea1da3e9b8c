import { type Fault, killAndRestart } from '../fault';

export default {
  holds: ['reconciler'],
  strike: (cluster, random) => killAndRestart(random.some(cluster.all('reconciler')), random),
} satisfies Fault;
