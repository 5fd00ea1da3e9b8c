import { z } from 'zod';
import { Dossier, Inbox } from '../inbox';
import { Delivery, Notice, NoticeKind } from '../notice';
import { ACTORS, type Operations } from '../operation';
import { onlyProject } from '../project';
import { list, Name, Slug, Text } from '../scalars';
import { next_cursor, notice_id, paging } from './fields';

/** Each is fenced by what the service saw, so that two replicas do nothing twice. */
const act = {
  kind: 'command',
  scope: 'notice',
  roles: ['service:escalation'],
  output: z.object({ acted: z.boolean() }),
} as const;
const look = { kind: 'query', scope: 'projects', roles: ['service:escalation'] } as const;

const NewNotice = z.strictObject({
  kind: NoticeKind.extract(['deadline', 'blocked', 'review', 'approval', 'pool_down']),
  task_id: Slug.optional(),
  project: Slug.optional(),
  pool: Slug.optional(),
  occasion: z.string().describe('For a task in one status too long, its `status_since`.'),
  detail: Text,
});

export const escalationOperations = {
  get_inbox: {
    summary: 'List what waits for you: your notices, the approvals you may give and the reviews you may judge.',
    kind: 'query',
    route: 'GET /v1/inbox',
    roles: ACTORS,
    scope: 'projects',
    input: z.strictObject({
      project: onlyProject,
      all: z.boolean().optional().describe('Also the notices that you could act on, and that went to someone else.'),
      notice_id: notice_id.optional().describe('Only this notice, even if it is closed or went to someone else.'),
      task_id: Slug.optional().describe('Only what you can act on about this task, whomever its notices went to.'),
      limit: paging.limit.describe('For each list. Default: 50.'),
      cursor: z
        .string()
        .regex(/^\d{1,15}(-\d{1,15}){3}$/, 'must be the next_cursor of an earlier page')
        .optional()
        .describe('The `next_cursor` of the page before.'),
    }),
    output: Inbox,
  },
  list_failed_deliveries: {
    summary: 'List the webhook deliveries whose latest attempt failed, newest notice first.',
    kind: 'query',
    route: 'GET /v1/failed-deliveries',
    roles: ['admin'],
    scope: 'projects',
    input: z.strictObject({ project: onlyProject, ...paging }),
    output: z.object({
      deliveries: z.array(
        Delivery.extend({
          notice_id,
          task_id: z.string().optional(),
          answered: z.boolean().describe('The notice is.'),
        }),
      ),
      next_cursor,
    }),
  },
  acknowledge_notice: {
    summary: 'Say that you have seen a notice, which stops it from climbing to the next manager.',
    kind: 'command',
    route: 'POST /v1/notices/{notice_id}/acknowledgement',
    roles: ACTORS,
    scope: 'notice',
    input: z.strictObject({ notice_id }),
    output: Notice,
  },
  open_notice: {
    ...act,
    summary: 'Open a notice, once for each task or pool, kind and occasion.',
    scope: 'task',
    input: NewNotice,
  },
  route_notice: {
    ...act,
    summary: 'Put a notice in the inboxes of its next level of recipients.',
    input: z.strictObject({ notice_id, level: z.int().describe('Counted from 0.'), recipients: list(Name) }),
  },
  record_delivery: {
    ...act,
    summary: 'Take the next attempt at a webhook (`sending`), or say how it ended.',
    input: Delivery.omit({ time: true }).extend({ notice_id }),
  },
  close_notice: { ...act, summary: 'Close a notice whose cause is gone.', input: z.strictObject({ notice_id }) },
  list_unanswered_notices: {
    ...look,
    summary: 'List the next notices that are neither acknowledged nor closed.',
    input: z.strictObject({ after: z.int() }),
    output: z.object({ notices: z.array(Notice.pick({ id: true, kind: true, position: true })) }),
  },
  get_notice: {
    ...look,
    summary: 'Read a notice, and who would hear of it next.',
    scope: 'notice',
    input: z.strictObject({ notice_id }),
    output: z.object({ notice: Notice, next_recipients: z.array(z.string()) }),
  },
  get_dossier: {
    ...look,
    summary: 'Read a notice with its task and its latest rejections.',
    scope: 'notice',
    input: z.strictObject({ notice_id }),
    output: Dossier,
  },
  list_overdue: {
    ...look,
    summary: 'List the next tasks that are past their deadline or have waited these many seconds, and have no notice.',
    input: z.strictObject({ blocked: z.number(), review: z.number(), approval: z.number() }),
    output: z.object({
      overdue: z.array(
        z.object({ kind: NewNotice.shape.kind.exclude(['pool_down']), task_id: Slug, since: z.string() }),
      ),
    }),
  },
  list_needed_pools: {
    ...look,
    summary: 'List, for each project, the pools that have its claims to run, or an open incident.',
    input: z.strictObject({}),
    output: z.object({
      pools: z.array(
        z.object({
          pool: Slug,
          project: Slug,
          claims: z.int(),
          last_incident: z.object({ id: z.string(), open: z.boolean() }).optional(),
        }),
      ),
    }),
  },
  count_notices: {
    ...look,
    summary: 'Count the open notices of each kind.',
    input: z.strictObject({}),
    output: z.object({
      kinds: z.array(z.object({ kind: NoticeKind, open: z.int(), unrouted: z.int(), undelivered: z.int() })),
    }),
  },
} as const satisfies Operations;
