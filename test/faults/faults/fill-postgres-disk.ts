import { type Fault, fillDisks } from '../fault';

export default {
  holds: ['postgres'],
  strike: ({ postgres }, random) => fillDisks([postgres], random.between(2000, 4000)),
} satisfies Fault;
