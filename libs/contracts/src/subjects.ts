/** A pool has a queue for each lane, so that claims with only HTTP steps never wait behind a test run. */
export const lanes = ['sandbox', 'http'] as const;
export type Lane = (typeof lanes)[number];

/**
 * Runs that start together share a message, which JetStream charges as much for as an HTTP step costs. A sandbox run
 * travels alone, so that it goes to whichever worker has a slot.
 */
export const runsPerMessage: Record<Lane, number> = { sandbox: 1, http: 16 };

/** Every NATS subject and stream. libs/local/src/nats-users.ts says who may use which. */
export const subjects = {
  /** Signed calls by request and reply. */
  requests: 'countersign.requests',
  /** Signed calls that wait in JetStream until tasks takes them. */
  commands: 'countersign.commands',
  /** `type` has two tokens, such as `claim.rejected`. An event about no task ends in `_`. */
  event: (type: string, taskId = '_'): string => `countersign.events.${type}.${taskId}`,
  /** The same events by project. They are published once there is a second project, or an orchestrator has a consumer. */
  projectEvent: (project: string, type: string, taskId = '_'): string =>
    `countersign.projects.${project}.events.${type}.${taskId}`,
  /** Where an orchestrator asks for its consumer of a project's events. */
  consumer: (project: string): string => `countersign.consumers.${project}`,
  /** The subject on which tasks gets what an orchestrator with a user of its own sends. NATS alone puts the user there. */
  from: (user: string, subject: string): string => `countersign.from.${user}.${subject}`,
  /** A message holds one run of each task that it names. */
  claim: (pool: string, lane: Lane | '*', ...taskIds: string[]): string =>
    `countersign.claims.${pool}.${lane}.${taskIds.join('+')}`,
  /** Runs for a shared pool, which no worker sees until it is their project's turn. */
  held: (pool: string, lane: Lane | '*', project: string, ...taskIds: string[]): string =>
    `countersign.held.${pool}.${lane}.${project}.${taskIds.join('+')}`,
  /** The runs of a pool whose results can no longer count. No stream keeps these. */
  voided: (pool: string): string => `countersign.voided.${pool}`,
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

/** As a filter on the stream of claims, it lists those that are held too. */
export const ALL_QUEUED = 'countersign.>';

/** Reads a subject that `subjects.claim` or `subjects.held` made. */
export function queuedOn(subject: string): { pool: string; lane: Lane; heldFor?: string; taskIds: string[] } {
  const [, , pool = '', lane, ...rest] = subject.split('.');
  const taskIds = rest.pop() ?? '';
  return { pool, lane: lane as Lane, heldFor: rest[0], taskIds: taskIds.split('+') };
}

/** Reads a subject that `subjects.from` made. Any other was sent as it is, by a user that it does not name. */
export function sentOn(received: string): { user?: string; subject: string } {
  const [, area, user, ...rest] = received.split('.');
  return area === 'from' ? { user, subject: rest.join('.') } : { subject: received };
}

export const streams = {
  events: 'COUNTERSIGN_EVENTS',
  projects: 'COUNTERSIGN_PROJECTS',
  commands: 'COUNTERSIGN_COMMANDS',
  claims: 'COUNTERSIGN_CLAIMS',
} as const;

export const poolConsumer = (pool: string, lane: Lane = 'sandbox'): string =>
  `${lane === 'http' ? 'http' : 'pool'}-${pool}`;

export const poolOfConsumer = (name: string): string | undefined => /^(?:pool|http)-(.+)/.exec(name)?.[1];

export const orchestratorUser = <Name extends string>(name: Name): `orchestrator-${Name}` => `orchestrator-${name}`;

/** An orchestrator's name has no underscore, so no two pairs give the same name. */
export const orchestratorConsumer = (user: string, project: string): string => `${user}_${project}`;
