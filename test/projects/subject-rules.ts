import { orchestratorConsumer, poolConsumer, streams, subjects } from '@countersign/contracts/subjects';

interface Rule {
  /** Where the project `bank`, its orchestrator or its pool has something, and the wildcards that would cover that. */
  theirs: string[];
  /** Everyone sends here, and each under their own name. Nobody but tasks may listen. */
  isOpen?: true;
  /** The user `orchestrator` listens here, and hears only of `default`. */
  isShared?: true;
}

const EVERY = ['*.*', '*'] as const;

/** What another project's orchestrator may do on each subject. With neither flag, that is nothing. */
export const RULES: Record<keyof typeof subjects, Rule> = {
  requests: { theirs: [subjects.requests], isOpen: true },
  commands: { theirs: [subjects.commands], isOpen: true },
  event: { theirs: [subjects.event('task.created', 'bank-task'), subjects.event(...EVERY)], isShared: true },
  projectEvent: {
    theirs: [
      subjects.projectEvent('bank', 'task.created', 'bank-task'),
      ...['bank', '_', '*'].map((project) => subjects.projectEvent(project, ...EVERY)),
    ],
  },
  consumer: { theirs: [subjects.consumer('bank'), subjects.consumer('_'), subjects.consumer('*')] },
  from: {
    theirs: [subjects.requests, subjects.commands, subjects.consumer('bank'), '>'].map((subject) =>
      subjects.from('orchestrator-bank', subject),
    ),
  },
  claim: { theirs: [subjects.claim('vault', 'sandbox', 'bank-task'), subjects.claim('*', '*', '*')] },
  held: { theirs: [subjects.held('default', 'sandbox', 'bank', 'bank-task'), subjects.held('*', '*', '*', '*')] },
  voided: { theirs: [subjects.voided('vault'), subjects.voided('*')] },
  early: { theirs: [subjects.early('vault'), subjects.early('*')] },
  pool: { theirs: [subjects.pool('vault'), subjects.pool('*')] },
  reconciler: { theirs: [subjects.reconciler] },
  escalation: { theirs: [subjects.escalation] },
  forge: { theirs: [subjects.forge] },
  services: { theirs: [subjects.services, 'countersign.>', '>'] },
  questions: { theirs: [subjects.questions] },
  logins: { theirs: [subjects.logins] },
  inbox: {
    theirs: [
      ...['orchestrator-bank', 'verifier-vault', 'tasks', '*'].map((user) => `${subjects.inbox(user)}.>`),
      `${subjects.inbox('orchestrator-bank')}.mine`,
    ],
  },
};

const OF_STREAM = [
  ...['INFO', 'CREATE', 'UPDATE', 'DELETE', 'PURGE', 'SNAPSHOT', 'RESTORE', 'MSG.GET', 'MSG.DELETE'].map(
    (verb) => `STREAM.${verb}`,
  ),
  ...['DIRECT.GET', 'CONSUMER.CREATE', 'CONSUMER.LIST', 'CONSUMER.NAMES'],
];
const OF_CONSUMER = ['CREATE', 'DURABLE.CREATE', 'INFO', 'DELETE', 'MSG.NEXT', 'PAUSE', 'LEADER.STEPDOWN'];
const CONSUMERS = [orchestratorConsumer('orchestrator-bank', 'bank'), poolConsumer('vault'), 'tasks', 'new'];

/** JetStream's API, for every stream and for consumers that are someone else's or do not exist yet. */
export const JETSTREAM: { subject: string; stream?: string }[] = [
  ...['$JS.API.STREAM.NAMES', '$JS.API.STREAM.LIST'].map((subject) => ({ subject })),
  ...Object.values(streams).flatMap((stream) =>
    [
      ...OF_STREAM.map((verb) => `$JS.API.${verb}.${stream}`),
      ...CONSUMERS.flatMap((consumer) => [
        ...OF_CONSUMER.map((verb) => `$JS.API.CONSUMER.${verb}.${stream}.${consumer}`),
        `$JS.ACK.${stream}.${consumer}.1.1.1.1.0`,
      ]),
    ].map((subject) => ({ subject, stream })),
  ),
];
