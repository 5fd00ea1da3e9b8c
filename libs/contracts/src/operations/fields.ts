import { z } from 'zod';
import { limits } from '../limits';
import { nonBlank, Slug, Time } from '../scalars';

export const aboutTask = <Shape extends z.ZodRawShape>(
  shape: Shape,
): z.ZodObject<{ task_id: typeof Slug } & Shape, z.core.$strict> => z.strictObject({ task_id: Slug, ...shape });

export const paging = {
  limit: z.int().min(1).max(limits.pageSize).optional().describe('Default: 100.'),
  cursor: z.int().nonnegative().optional().describe('The `next_cursor` of the page before.'),
};

export const next_cursor = z.int().optional().describe('Absent on the last page.');

export const notice_id = nonBlank(200);

export const status_since = Time.optional().describe(
  'The task’s `status_since` when you looked. If its status has changed since, nothing happens.',
);

export const wait = z.number().min(0).max(limits.waitSeconds).optional();
