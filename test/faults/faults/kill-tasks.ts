import { type Fault, killAndRestart } from '../fault';

export default {
  holds: ['tasks'],
  strike: (cluster, random) => killAndRestart(random.some(cluster.all('tasks')), random),
} satisfies Fault;
