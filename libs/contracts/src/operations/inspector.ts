import { z } from 'zod';
import { CloudEvent } from '../event';
import { ACTORS, type Operations } from '../operation';
import { list, nonBlank, Time } from '../scalars';
import { next_cursor, paging } from './fields';

const values = list(nonBlank(300), 50).optional();
const read = { kind: 'query', roles: ACTORS } as const;

const EventSearch = z.strictObject({
  from: Time.optional(),
  to: Time.optional().describe('Events at this very time are left out.'),
  type: values.describe('Any of these types.'),
  not_type: values,
  actor: values.describe('Any of these actors.'),
  not_actor: values,
  task_id: values.describe('Any of these tasks.'),
  not_task_id: values,
  text: z
    .string()
    .max(300)
    .optional()
    .describe('Words and "quoted phrases" that must all occur, in either case, in the data, actor, task id or type.'),
});
export type EventSearch = z.infer<typeof EventSearch>;

const Pool = z.object({
  pool: z.string(),
  queued: z.int().describe('Claims that no worker has taken yet.'),
  running: z.int(),
  workers: z.int().describe('Workers that are asking for claims.'),
});
export type Pool = z.infer<typeof Pool>;

const Claimant = z.object({
  name: z.string(),
  claims: z.int(),
  rejected: z.int(),
  first_claims: z.int().describe('Those with no strike before them in their lineage.'),
  first_verified: z.int(),
});
export type Claimant = z.infer<typeof Claimant>;

export const inspectorOperations = {
  create_sign_in_link: {
    ...read,
    summary: 'Make a link that signs one browser in to the inspector as you. It works once, within 15 minutes.',
    route: 'POST /v1/sign-in-links',
    status: 201,
    input: z.strictObject({}),
    output: z.object({ url: z.string(), expires_at: z.string() }),
  },
  search_events: {
    ...read,
    summary: 'Search the log, newest first. A search that takes long answers early: go on from `next_cursor`.',
    route: 'GET /v1/events/search',
    input: EventSearch.extend({
      ...paging,
      after: z.int().nonnegative().optional().describe('Only events after this position.'),
    }),
    output: z.object({
      events: z.array(CloudEvent as z.ZodType<CloudEvent>),
      next_cursor,
      head: z.int().describe('Where the log ended. Give it as `after` to hear only of what is new.'),
    }),
  },
  count_events: {
    ...read,
    summary: 'Count the events that a search finds, by type, in at most 120 equal spans of time.',
    route: 'GET /v1/events/counts',
    input: EventSearch,
    output: z.object({
      from: z.string().describe('The start of the first span, which is rounded down to a whole span.'),
      seconds: z.int().describe('The length of a span.'),
      spans: z.int(),
      counts: z.record(z.string(), z.array(z.int())).describe('For each type, a count for each span.'),
      counted_from: z.string().optional().describe('A search for text took long, so older events are not counted.'),
    }),
  },
  count_verdicts: {
    ...read,
    summary: 'Count each claimant’s settled claims, in the spans of `count_events`, and say how long verdicts took.',
    route: 'GET /v1/verdicts/counts',
    input: EventSearch.pick({ from: true, to: true }),
    output: z.object({
      claimants: z.array(Claimant).describe('By the share of first claims that were verified, best first.'),
      seconds_to_verdict: z
        .object({ p50: z.number(), p90: z.number(), p99: z.number() })
        .optional()
        .describe('To within 10%.'),
    }),
  },
  list_pools: {
    ...read,
    summary: 'List the verifier pools with their queues and workers.',
    route: 'GET /v1/pools',
    input: z.strictObject({}),
    output: z.object({ pools: z.array(Pool) }),
  },
} as const satisfies Operations;
