import { type Fault, killAndRestart } from '../fault';

export default {
  holds: ['escalation'],
  strike: (cluster, random) => killAndRestart(random.some(cluster.all('escalation')), random),
} satisfies Fault;
