/** A pool has a queue for each lane, so that claims with only HTTP steps never wait behind a test run. */
export const lanes = ['sandbox', 'http'] as const;
export type Lane = (typeof lanes)[number];

/**
 * Runs that start together share a message, which JetStream charges as much for as an HTTP step costs. A sandbox run
 * travels alone, so that it goes to whichever worker has a slot.
 */
export const runsPerMessage: Record<Lane, number> = { sandbox: 1, http: 16 };

/** The only events that a pool hears, so that it can end a run whose result no longer counts. */
export const VOIDS_A_RUN = ['task.cancelled', 'run.started', 'claim.withdrawn'] as const;

/** Every NATS subject and stream. libs/local/src/nats-users.ts says who may use which. */
export const subjects = {
  /** Signed calls by request and reply. */
  requests: 'countersign.requests',
  /** Signed calls that wait in JetStream until tasks takes them. */
  commands: 'countersign.commands',
  /** `type` has two tokens, such as `claim.rejected`. An event about no task ends in `_`. */
  event: (type: string, taskId = '_'): string => `countersign.events.${type}.${taskId}`,
  /** A message holds one run of each task that it names. */
  claim: (pool: string, lane: Lane | '*', ...taskIds: string[]): string =>
    `countersign.claims.${pool}.${lane}.${taskIds.join('+')}`,
  /** Bases that one worker of the pool may run before their claims. No stream keeps these. */
  early: (pool: string): string => `countersign.early.${pool}`,
  /** Calls from Countersign's own services. NATS's permissions on these subjects are their authentication. */
  pool: (pool: string): string => `countersign.services.verifier.${pool}`,
  reconciler: 'countersign.services.reconciler',
  escalation: 'countersign.services.escalation',
  forge: 'countersign.services.forge',
  services: 'countersign.services.>',
  /** What tasks asks of the reconciler. */
  questions: 'countersign.questions',
  /** What tasks asks of the forge service. */
  logins: 'countersign.logins',
  /** Where the replies to one NATS user go. No other user can listen there. */
  inbox: (user: string): string => `_INBOX.${user}`,
} as const;

/** Reads a subject that `subjects.claim` made. */
export function queuedOn(subject: string): { pool: string; lane: Lane; taskIds: string[] } {
  const [, , pool = '', lane, taskIds = ''] = subject.split('.');
  return { pool, lane: lane as Lane, taskIds: taskIds.split('+') };
}

export const streams = {
  events: 'COUNTERSIGN_EVENTS',
  commands: 'COUNTERSIGN_COMMANDS',
  claims: 'COUNTERSIGN_CLAIMS',
} as const;

export const poolConsumer = (pool: string, lane: Lane = 'sandbox'): string =>
  `${lane === 'http' ? 'http' : 'pool'}-${pool}`;
