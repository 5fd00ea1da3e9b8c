import { type Fault, fillDisks } from '../fault';

/** The workers cannot check a commit out, which must strike nobody, and the reconciler cannot store a checkpoint. */
export default {
  holds: ['verifier', 'reconciler'],
  strike: (cluster, random) =>
    fillDisks([...cluster.all('verifier'), ...cluster.all('reconciler')], random.between(2000, 4000)),
} satisfies Fault;
