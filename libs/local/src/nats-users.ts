import { DEFAULT_PROJECT } from '@countersign/contracts/project';
import {
  lanes,
  orchestratorConsumer,
  orchestratorUser,
  poolConsumer,
  streams,
  subjects,
} from '@countersign/contracts/subjects';
import type { Orchestrators } from './orchestrators';

type FixedUser = 'tasks' | 'reconciler' | 'escalation' | 'forge' | 'orchestrator';

export type NatsUser = FixedUser | `verifier-${string}` | `orchestrator-${string}`;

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
  /** For those of these subjects that have another name in the account of tasks, that name. */
  renamed?: Record<string, string>;
}

export interface NatsLogin {
  user: NatsUser;
  password: string;
  /** Absent for tasks, which may do anything. */
  grants?: Grants;
}

export interface NatsUsers {
  pools: string[];
  orchestrators?: Orchestrators;
  /** Users that the installation does without, so that they need no password. */
  without?: OptionalUser[];
}

export const OPTIONAL_USERS = ['forge', 'orchestrator'] as const;
type OptionalUser = (typeof OPTIONAL_USERS)[number];

const EVENTS = subjects.event('*.*', '*');
const eventsOf = (project: string): string => subjects.projectEvent(project, '*.*', '*');

const consumerApi = (stream: string, consumer: string): string[] => [
  `$JS.API.CONSUMER.INFO.${stream}.${consumer}`,
  `$JS.API.CONSUMER.MSG.NEXT.${stream}.${consumer}`,
  `$JS.ACK.${stream}.${consumer}.>`,
];

const service = (call: string, asks: string[] = [], answers: string[] = []): Grants => ({
  asks: ['$JS.API.INFO', ...asks],
  calls: [call],
  hears: [EVENTS, eventsOf('*')],
  answers,
});

/** It reads the stream that holds nothing of any project but `default`. */
const sharedOrchestrator: Grants = {
  asks: [
    subjects.commands,
    '$JS.API.INFO',
    `$JS.API.STREAM.INFO.${streams.events}`,
    `$JS.API.CONSUMER.CREATE.${streams.events}`,
    `$JS.API.CONSUMER.CREATE.${streams.events}.>`,
    `$JS.API.CONSUMER.DURABLE.CREATE.${streams.events}.*`,
    `$JS.API.CONSUMER.DELETE.${streams.events}.*`,
    ...consumerApi(streams.events, '*'),
  ],
  calls: [subjects.requests],
  hears: [EVENTS],
  answers: [],
};

/** No permission limits where a consumer delivers to, so this user creates none. It asks tasks for them. */
function ownOrchestrator(user: string, projects: string[]): Grants {
  const calls = [subjects.requests, ...projects.map(subjects.consumer)];
  return {
    asks: [
      subjects.commands,
      ...projects.flatMap((project) => consumerApi(streams.projects, orchestratorConsumer(user, project))),
    ],
    calls,
    hears: projects.map(eventsOf),
    answers: [],
    renamed: {
      ...Object.fromEntries([subjects.commands, ...calls].map((subject) => [subject, subjects.from(user, subject)])),
      // With one project nothing else may be published.
      [eventsOf(DEFAULT_PROJECT)]: EVENTS,
    },
  };
}

const poolWorker = (pool: string): Grants => ({
  asks: ['$JS.API.INFO', ...lanes.flatMap((lane) => consumerApi(streams.claims, poolConsumer(pool, lane)))],
  calls: [subjects.pool(pool)],
  hears: [subjects.voided(pool), subjects.early(pool)],
  answers: [],
});

/** Every NATS user, and what it may do. */
export function natsLogins(
  { pools, orchestrators = new Map(), without = [] }: NatsUsers,
  passwordOf: (user: NatsUser) => string,
): NatsLogin[] {
  const users: [NatsUser, Grants?][] = [
    ['tasks'],
    ['reconciler', service(subjects.reconciler, [`$JS.API.STREAM.INFO.${streams.claims}`], [subjects.questions])],
    ['escalation', service(subjects.escalation, [`$JS.API.CONSUMER.INFO.${streams.claims}.*`])],
    ['forge', service(subjects.forge, [], [subjects.logins])],
    ['orchestrator', sharedOrchestrator],
    ...[...orchestrators].map(([name, projects]): [NatsUser, Grants] => {
      const user = orchestratorUser(name);
      return [user, ownOrchestrator(user, projects)];
    }),
    ...pools.map((pool): [NatsUser, Grants] => [`verifier-${pool}`, poolWorker(pool)]),
  ];
  return users
    .filter(([user]) => !without.includes(user as OptionalUser))
    .map(([user, grants]) => ({ user, password: passwordOf(user), grants }));
}

export const natsUrls = (logins: NatsLogin[], address: string): ByNatsUser<string> =>
  Object.fromEntries(
    logins.map(({ user, password }) => [user, `nats://${user}:${password}@${address}`]),
  ) as ByNatsUser<string>;
