import { z } from 'zod';
import { Delivery, Notice, NoticeKind } from '../notice';
import { ACTORS, type Operations } from '../operation';
import { list, Name, nonBlank, Slug, Text } from '../scalars';

const notice_id = nonBlank(200);
/** Each is fenced by what the service saw, so that two replicas do nothing twice. */
const act = { kind: 'command', roles: ['service:escalation'], output: z.object({ acted: z.boolean() }) } as const;

export const escalationOperations = {
  acknowledge_notice: {
    summary: 'Say that you have seen a notice, which stops it from climbing to the next manager.',
    kind: 'command',
    route: 'POST /v1/notices/{notice_id}/acknowledgement',
    roles: ACTORS,
    input: z.strictObject({ notice_id }),
    output: Notice,
  },
  open_notice: {
    ...act,
    summary: 'Open a notice, once for each task or pool, kind and occasion.',
    input: z.strictObject({
      kind: NoticeKind.extract(['deadline', 'blocked', 'review', 'approval', 'pool_down']),
      task_id: Slug.optional(),
      pool: Slug.optional(),
      occasion: z.string().describe('For a task in one status too long, its `status_since`.'),
      detail: Text,
    }),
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
} as const satisfies Operations;
