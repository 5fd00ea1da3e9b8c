import type { Guarantee } from './check/violation';
import type { Mutation } from './cluster/bundle';

interface Safeguard {
  /** Takes it out of a copy of the build. */
  mutation: Mutation;
  /** The fault that it guards against. */
  fault: string;
  /** What the checker must then report broken. */
  upholds: Guarantee;
}

export const safeguards: Record<string, Safeguard> = {
  'idempotency-keys': {
    mutation: { find: /\{\s*key,\s*fingerprint: fingerprintOf\([^)]*\)\s*\}/, put: 'undefined' },
    fault: 'cut-commit',
    upholds: 'nothing doubled',
  },
  'answer-after-commit': {
    mutation: { find: /const changes = await batch\.decide\(.*\);/, put: '$& batch.answer();' },
    fault: 'kill-postgres',
    upholds: 'nothing lost',
  },
  'run-fence': {
    mutation: { find: /open\?\.claim !== claim \|\| open\.run !== run/, put: '!open' },
    fault: 'scramble-messages',
    upholds: 'no true claim struck',
  },
  'relay-fence': {
    mutation: { find: /"Nats-Expected-Last-Sequence", String/, put: '"Unfenced", String' },
    fault: 'scramble-messages',
    upholds: 'stream equals log',
  },
  'restart-lost-runs': {
    mutation: { find: /while \(lost\.length > 0\)/, put: 'while (false)' },
    fault: 'wipe-nats',
    upholds: 'every claim ends',
  },
  'status-check': {
    mutation: { find: /code: answer\.status,/, put: 'code: 200,' },
    fault: 'kill-verifier',
    upholds: 'no false claim verified',
  },
  'pending-status': {
    mutation: { find: /running: "pending"/, put: 'running: "success"' },
    fault: 'kill-forge',
    upholds: 'no success unverified',
  },
  'status-update': {
    mutation: { find: /shown\?\.status === STATES[^;]*?description === description/, put: 'shown' },
    fault: 'rate-limit-forge',
    upholds: 'checks are right',
  },
  'own-comment': {
    mutation: { find: /\.body\.startsWith\(MARK[$\d]*\)/, put: '.body === ""' },
    fault: 'scramble-webhooks',
    upholds: 'one comment',
  },
};
