import { z } from 'zod';
import { CloudEvent } from '../event';
import { type Operations, READERS } from '../operation';
import { onlyProject } from '../project';
import { Slug } from '../scalars';
import { paging, wait } from './fields';

export const EventFilter = z.strictObject({
  after: z.int().nonnegative().optional().describe('Start after this position. Default: 0.'),
  project: onlyProject,
  task_id: Slug.optional(),
  type: CloudEvent.shape.type.optional(),
});

export const eventOperations = {
  list_events: {
    summary: 'Read the log in order, from any position.',
    kind: 'query',
    route: 'GET /v1/events',
    roles: READERS,
    scope: 'projects',
    input: EventFilter.extend({
      limit: paging.limit,
      wait: wait.describe('When there is no such event yet, wait up to this many seconds for one.'),
    }),
    output: z.object({
      events: z.array(CloudEvent as z.ZodType<CloudEvent>),
      position: z.int().describe('How far the log was read: the next call’s `after`.'),
    }),
  },
} as const satisfies Operations;
