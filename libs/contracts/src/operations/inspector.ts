import { z } from 'zod';
import { CloudEvent } from '../event';
import { ACTORS, type Operations } from '../operation';
import { RunProgress } from '../progress';
import { onlyProject } from '../project';
import { Report } from '../report';
import { CommitStart, list, nonBlank, Slug, Time } from '../scalars';
import { Rollup, TaskSummary } from '../task';
import { next_cursor, paging } from './fields';

const values = list(nonBlank(300), 50).optional();
const commits = list(CommitStart, 50).optional();
const read = { kind: 'query', scope: 'projects', roles: ACTORS } as const;

const EventSearch = z.strictObject({
  project: onlyProject,
  from: Time.optional(),
  to: Time.optional().describe('Events at this very time are left out.'),
  type: values.describe('Any of these types.'),
  not_type: values,
  actor: values.describe('Any of these actors.'),
  not_actor: values,
  task_id: values.describe('Any of these tasks.'),
  not_task_id: values,
  claimant: values.describe('Events about a claim of any of these actors: it, its runs, its verdict and refusals.'),
  not_claimant: values,
  commit: commits.describe('Events about a claim of any of these commits. Their first digits will do.'),
  not_commit: commits,
  reported: z
    .boolean()
    .optional()
    .describe('Only the claims, verdicts and refusals that the report counts, each at the time of its claim.'),
  text: z
    .string()
    .max(300)
    .optional()
    .describe(
      'Words and "quoted phrases" that must all occur, in either case, in the data, actor, task id or type. A commit or an actor’s name also finds the events about those claims.',
    ),
});
export type EventSearch = z.infer<typeof EventSearch>;

const Pool = z.object({
  pool: z.string(),
  projects: z.array(z.string()).describe('Those of yours that may use it.'),
  queued: z.int().describe('Claims that no live worker holds.'),
  running: z.int(),
  workers: z.int().describe('Workers that are asking for claims.'),
  alive: z
    .boolean()
    .describe('A worker is asking for claims, has just taken one, or has lately said what it is doing.'),
});
export type Pool = z.infer<typeof Pool>;

const RunningClaim = z.object({
  task_id: z.string(),
  project: z.string(),
  title: z.string(),
  pool: z.string(),
  claim: z.int(),
  started_at: z.string().describe('When the run was queued.'),
  progress: RunProgress,
});
export type RunningClaim = z.infer<typeof RunningClaim>;

const PlanTask = TaskSummary.pick({
  id: true,
  title: true,
  status: true,
  landing: true,
  assignee: true,
  strikes: true,
}).extend({
  needs: z.array(z.string()).describe('Its dependencies and its children.'),
  waits: z.boolean().describe('One of those is not verified.'),
});
export type PlanTask = z.infer<typeof PlanTask>;

const FilterValues = z.strictObject({
  type: values,
  status: values,
  actor: values,
  task: values,
  repository: values,
  plan: values,
  pool: values,
  commit: values,
});

const Claimant = z.object({
  name: z.string(),
  claims: z.int().describe('Those that are settled: verified or rejected.'),
  rejected: z.int(),
  refused: z.int().describe('By a gate, as they arrived. These are not among `claims`.'),
  unsettled: z.int().describe('Open, held or void. These are not among `claims`.'),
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
    scope: 'actors',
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
      claimants: z.record(z.string(), z.string()).describe('By position: whose claim the event is about.'),
      next_cursor,
      head: z.int().describe('Where the log ended. Give it as `after` to hear only of what is new.'),
    }),
  },
  count_events: {
    ...read,
    summary:
      'Count the events that a search finds, by type, in at most 120 equal spans of time. The range is in whole seconds.',
    route: 'GET /v1/events/counts',
    input: EventSearch,
    output: z.object({
      from: z.string().describe('The start of the first span, which is rounded down to a whole span.'),
      seconds: z.int().describe('The length of a span.'),
      spans: z.int(),
      counts: z.record(z.string(), z.array(z.int())).describe('For each type, a count for each span.'),
      counted_from: z.string().optional().describe('The search took long, so older events are not counted.'),
    }),
  },
  count_verdicts: {
    ...read,
    summary:
      'Count the claims that each claimant made in a time range, as the report does, and say how long verdicts took.',
    route: 'GET /v1/verdicts/counts',
    input: EventSearch.pick({ project: true, from: true, to: true }),
    output: z.object({
      claimants: z.array(Claimant).describe('By the share of first claims that were verified, best first.'),
      seconds_to_verdict: z
        .object({ p50: z.number(), p90: z.number(), p99: z.number() })
        .optional()
        .describe('To two significant digits.'),
      time_to_verdict: Report.shape.time_to_verdict,
    }),
  },
  list_pools: {
    ...read,
    summary: 'List your projects’ verifier pools, with their workers and your claims.',
    route: 'GET /v1/pools',
    input: z.strictObject({}),
    output: z.object({
      pools: z.array(Pool),
      runs: z.array(RunningClaim).describe('The 200 oldest runs whose workers have said what they are doing.'),
    }),
  },
  list_plans: {
    ...read,
    summary: 'List the plans by name, 50 at a time, each with its rollup.',
    route: 'GET /v1/plans',
    input: z.strictObject({
      project: onlyProject,
      from: z.string().max(300).optional().describe('Start at this name, or the next after it.'),
    }),
    output: z.object({
      plans: z.array(Rollup.extend({ name: z.string() })),
      next: z.string().optional().describe('Give it as `from` for the next page.'),
    }),
  },
  get_plan_graph: {
    ...read,
    summary: 'List a plan’s newest tasks with the edges between them. A superseded task is given as its successor.',
    route: 'GET /v1/plans/{plan}/graph',
    input: z.strictObject({
      project: onlyProject,
      plan: Slug,
      ...paging,
      limit: paging.limit.describe('Default: 200.'),
    }),
    output: z.object({ tasks: z.array(PlanTask), next_cursor }),
  },
  check_filters: {
    ...read,
    summary: 'Say which values of a search’s filters name nothing, and what may have been meant.',
    route: 'GET /v1/filters/unknown',
    input: FilterValues.extend({ project: onlyProject }),
    output: z.object({
      unknown: z.array(z.object({ field: FilterValues.keyof(), value: z.string(), nearest: z.string().optional() })),
    }),
  },
} as const satisfies Operations;
