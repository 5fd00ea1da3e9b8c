import { type Fault, namesOf, partition } from '../fault';

export default {
  holds: ['postgres'],
  async strike(cluster, random) {
    const replicas = random.some(cluster.all('tasks'));
    const links = replicas.map(({ postgresLink }) => postgresLink!);
    return `${namesOf(replicas)} ${await partition(links, random)}`;
  },
} satisfies Fault;
