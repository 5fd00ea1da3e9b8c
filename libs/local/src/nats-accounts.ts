import { ANSWER_SECONDS } from '@countersign/contracts/questions';
import { subjects } from '@countersign/contracts/subjects';
import type { NatsLogin } from './nats-users';

// Permissions do not cover the subject on which a request wants its reply, so within one account any user could have
// JetStream write to the events' subjects. Across accounts a reply stays in the asker's own. Hence tasks and the streams
// have one account, each other user has its own, and what a user is granted is all that crosses.

const HOME = 'tasks';

type Guest = Required<NatsLogin>;

const heardBy = ({ user, grants }: Guest): string[] => [
  `${subjects.inbox(user)}.>`,
  ...grants.hears,
  ...grants.answers,
];

/**
 * Calls and answers cross as streams. A request then keeps its reply subject, which tasks checks and may answer many
 * times, and its sender hears at once when nobody listens, which an imported service would hide.
 */
const saidBy = ({ grants }: Guest): string[] => [
  ...grants.calls,
  ...(grants.answers.length > 0 ? [`${subjects.inbox(HOME)}.>`] : []),
];

/** In an account that does not import this, NATS itself answers every request to JetStream, with an error. */
const askedBy = ({ grants }: Guest): string[] => [...new Set(['$JS.API.INFO', ...grants.asks])];

const atHome = ({ grants }: Guest, subject: string): string => grants.renamed?.[subject] ?? subject;

const importOf = (kind: 'service' | 'stream', account: string, subject: string, to: string): object => ({
  [kind]: { account, subject },
  ...(to !== subject && { to }),
});

const distinct = (guests: Guest[], of: (guest: Guest) => string[]): string[] => [
  ...new Set(guests.flatMap((guest) => of(guest).map((subject) => atHome(guest, subject)))),
];

function homeAccount(users: NatsLogin[], guests: Guest[]): object {
  return {
    jetstream: 'enabled',
    users,
    exports: [
      // A pull is answered by many messages.
      ...distinct(guests, askedBy).map((service) => ({
        service,
        response_type: service.includes('.MSG.NEXT.') ? 'stream' : 'singleton',
      })),
      ...distinct(guests, heardBy).map((stream) => ({ stream })),
    ],
    imports: guests.flatMap((guest) =>
      saidBy(guest).map((subject) => importOf('stream', guest.user, subject, atHome(guest, subject))),
    ),
  };
}

function guestAccount(guest: Guest): object {
  const { user, password, grants } = guest;
  const { asks, calls, answers } = grants;
  const permissions = {
    publish: [...asks, ...calls],
    subscribe: heardBy(guest),
    ...(answers.length > 0 && { allow_responses: { max: 1, expires: `${ANSWER_SECONDS}s` } }),
  };
  return {
    users: [{ user, password, permissions }],
    exports: saidBy(guest).map((stream) => ({ stream })),
    imports: [
      ...askedBy(guest).map((subject) => importOf('service', HOME, atHome(guest, subject), subject)),
      ...heardBy(guest).map((subject) => importOf('stream', HOME, atHome(guest, subject), subject)),
    ],
  };
}

/** The `accounts` of a NATS server's configuration. */
export function natsAccounts(logins: NatsLogin[]): Record<string, object> {
  const guests = logins.filter((login): login is Guest => login.grants !== undefined);
  const hosts = logins.filter(({ grants }) => grants === undefined);
  return {
    [HOME]: homeAccount(hosts, guests),
    ...Object.fromEntries(guests.map((guest) => [guest.user, guestAccount(guest)])),
  };
}
