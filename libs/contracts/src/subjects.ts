/** A pool has a queue for each lane, so that claims with only HTTP steps never wait behind a test run. */
export const lanes = ['sandbox', 'http'] as const;
export type Lane = (typeof lanes)[number];

/** Every NATS subject and stream, and who may use which. */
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

export type NatsRole =
  { role: 'tasks' | 'reconciler' | 'escalation' | 'orchestrator' } | { role: 'verifier'; pool: string };

const consumerApi = (stream: string, consumer: string): string[] => [
  `$JS.API.CONSUMER.INFO.${stream}.${consumer}`,
  `$JS.API.CONSUMER.MSG.NEXT.${stream}.${consumer}`,
  `$JS.ACK.${stream}.${consumer}.>`,
];

const readEvents = [
  `$JS.API.STREAM.INFO.${streams.events}`,
  `$JS.API.CONSUMER.CREATE.${streams.events}`,
  `$JS.API.CONSUMER.CREATE.${streams.events}.>`,
  `$JS.API.CONSUMER.DURABLE.CREATE.${streams.events}.*`,
  `$JS.API.CONSUMER.DELETE.${streams.events}.*`,
  ...consumerApi(streams.events, '*'),
];

function publishes(user: NatsRole): string[] {
  switch (user.role) {
    case 'tasks':
      return ['>'];
    case 'verifier':
      return [
        subjects.pool(user.pool),
        ...lanes.flatMap((lane) => consumerApi(streams.claims, poolConsumer(user.pool, lane))),
      ];
    case 'reconciler':
      return [subjects.reconciler, `$JS.API.STREAM.INFO.${streams.claims}`, ...readEvents];
    case 'escalation':
      return [subjects.escalation, `$JS.API.CONSUMER.INFO.${streams.claims}.*`, ...readEvents];
    case 'orchestrator':
      return [subjects.requests, subjects.commands, ...readEvents];
  }
}

/** The `permissions` block of a NATS user's configuration. */
export function natsPermissions(name: string, user: NatsRole): { publish: string[]; subscribe: string[] } {
  if (user.role === 'tasks') return { publish: publishes(user), subscribe: ['>'] };
  const inbox = `${subjects.inbox(name)}.>`;
  const subscribe = user.role === 'verifier' ? [inbox] : [inbox, subjects.event('*.*', '*')];
  return { publish: ['$JS.API.INFO', ...publishes(user)], subscribe };
}
