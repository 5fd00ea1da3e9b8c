import type { Mutation } from '../faults/cluster/bundle';
import type { Guarantee } from './check';

interface Safeguard {
  /** Takes it out of a copy of the build. */
  mutation: Mutation;
  /** The scene that it guards against. */
  scene: string;
  /** What the checker must then report broken. */
  upholds: Guarantee;
}

export const safeguards: Record<string, Safeguard> = {
  'exact-files': {
    mutation: { find: /await mirror\.sameTree\(expected, commit\)/, put: 'true' },
    scene: 'smuggling',
    upholds: 'no unverified commit marked verified',
  },
  'queue-result': {
    mutation: { find: /result\.outcome === "passed"(?=\) decision\.emit\("combination)/, put: 'true' },
    scene: 'pair',
    upholds: 'no unverified commit marked verified',
  },
  'members-stand': {
    mutation: { find: /this\.read\(task\.combines\), inquiry/, put: '[], inquiry' },
    scene: 'revert',
    upholds: 'no unverified commit marked verified',
  },
  'excused-conflicts': {
    mutation: { find: /conflict === true(?= &&)/, put: 'false' },
    scene: 'conflict',
    upholds: 'no honest claim struck',
  },
};
