import { type Fault, killAndRestart } from '../fault';

export default {
  holds: ['forge'],
  joins: true,
  strike: (cluster, random) => killAndRestart(random.some(cluster.all('forge')), random),
} satisfies Fault;
