/** A pool has a queue for each lane, so that claims with only HTTP steps never wait behind a test run. */
export const lanes = ['sandbox', 'http'] as const;
export type Lane = (typeof lanes)[number];

/** Every NATS subject and stream. libs/local/src/nats-users.ts says who may use which. */
export const subjects = {
  /** Signed calls by request and reply. */
  requests: 'countersign.requests',
  /** Signed calls that wait in JetStream until tasks takes them. */
  commands: 'countersign.commands',
  /** `type` has two tokens, such as `claim.rejected`. An event about no task ends in `_`. */
  event: (type: string, taskId = '_'): string => `countersign.events.${type}.${taskId}`,
  claim: (pool: string, lane: Lane | '*', taskId: string): string => `countersign.claims.${pool}.${lane}.${taskId}`,
  /** Calls from Countersign's own services. NATS's permissions on these subjects are their authentication. */
  pool: (pool: string): string => `countersign.services.verifier.${pool}`,
  reconciler: 'countersign.services.reconciler',
  escalation: 'countersign.services.escalation',
  services: 'countersign.services.>',
  /** What tasks asks of the reconciler. */
  questions: 'countersign.questions',
  /** Where the replies to one NATS user go. No other user can listen there. */
  inbox: (user: string): string => `_INBOX.${user}`,
} as const;

export const streams = {
  events: 'COUNTERSIGN_EVENTS',
  commands: 'COUNTERSIGN_COMMANDS',
  claims: 'COUNTERSIGN_CLAIMS',
} as const;

export const poolConsumer = (pool: string, lane: Lane = 'sandbox'): string =>
  `${lane === 'http' ? 'http' : 'pool'}-${pool}`;
