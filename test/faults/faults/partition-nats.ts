import { type Fault, namesOf, partition } from '../fault';

export default {
  holds: ['links'],
  async strike(cluster, random) {
    const services = random.some(cluster.services);
    const links = services.flatMap(({ natsLinks }) => natsLinks);
    return `${namesOf(services)} ${await partition(links, random)}`;
  },
} satisfies Fault;
