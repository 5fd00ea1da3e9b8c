import { lanes, poolConsumer, streams, subjects, VOIDS_A_RUN } from '@countersign/contracts/subjects';

type FixedUser = 'tasks' | 'reconciler' | 'escalation' | 'forge' | 'orchestrator';

export type NatsUser = FixedUser | `verifier-${string}`;

/** Something for each user. The verifiers of pool P are the user `verifier-P`. */
export type ByNatsUser<T> = Record<FixedUser | 'verifier-default', T> & Partial<Record<NatsUser, T>>;

/** The subjects that a user may use, besides listening in its own inbox. */
interface Grants {
  /** What it asks of JetStream. */
  asks: string[];
  /** Where it calls tasks. */
  calls: string[];
  hears: string[];
  /** Where it takes requests from tasks. */
  answers: string[];
}

export interface NatsLogin {
  user: NatsUser;
  password: string;
  /** Absent for tasks, which may do anything. */
  grants?: Grants;
}

const consumerApi = (stream: string, consumer: string): string[] => [
  `$JS.API.CONSUMER.INFO.${stream}.${consumer}`,
  `$JS.API.CONSUMER.MSG.NEXT.${stream}.${consumer}`,
  `$JS.ACK.${stream}.${consumer}.>`,
];

const eventReader = (call: string, asks: string[] = [], answers: string[] = []): Grants => ({
  asks: [
    ...asks,
    '$JS.API.INFO',
    `$JS.API.STREAM.INFO.${streams.events}`,
    `$JS.API.CONSUMER.CREATE.${streams.events}`,
    `$JS.API.CONSUMER.CREATE.${streams.events}.>`,
    `$JS.API.CONSUMER.DURABLE.CREATE.${streams.events}.*`,
    `$JS.API.CONSUMER.DELETE.${streams.events}.*`,
    ...consumerApi(streams.events, '*'),
  ],
  calls: [call],
  hears: [subjects.event('*.*', '*')],
  answers,
});

const poolWorker = (pool: string): Grants => ({
  asks: ['$JS.API.INFO', ...lanes.flatMap((lane) => consumerApi(streams.claims, poolConsumer(pool, lane)))],
  calls: [subjects.pool(pool)],
  hears: [...VOIDS_A_RUN.map((type) => subjects.event(type, '*')), subjects.early(pool)],
  answers: [],
});

/** Every NATS user, and what it may do. An installation without a forge needs no password for one. */
export function natsLogins(
  pools: string[],
  passwordOf: (user: NatsUser) => string,
  { forge = true } = {},
): NatsLogin[] {
  const users: [NatsUser, Grants?][] = [
    ['tasks'],
    ['reconciler', eventReader(subjects.reconciler, [`$JS.API.STREAM.INFO.${streams.claims}`], [subjects.questions])],
    ['escalation', eventReader(subjects.escalation, [`$JS.API.CONSUMER.INFO.${streams.claims}.*`])],
    ['forge', eventReader(subjects.forge, [], [subjects.logins])],
    ['orchestrator', eventReader(subjects.requests, [subjects.commands])],
    ...pools.map((pool): [NatsUser, Grants] => [`verifier-${pool}`, poolWorker(pool)]),
  ];
  return users
    .filter(([user]) => forge || user !== 'forge')
    .map(([user, grants]) => ({ user, password: passwordOf(user), grants }));
}

export const natsUrls = (logins: NatsLogin[], address: string): ByNatsUser<string> =>
  Object.fromEntries(
    logins.map(({ user, password }) => [user, `nats://${user}:${password}@${address}`]),
  ) as ByNatsUser<string>;
