import { z } from 'zod';
import { limits } from '../limits';
import { nonBlank, Slug } from '../scalars';

export const aboutTask = <Shape extends z.ZodRawShape>(
  shape: Shape,
): z.ZodObject<{ task_id: typeof Slug } & Shape, z.core.$strict> => z.strictObject({ task_id: Slug, ...shape });

export const paging = {
  limit: z.int().min(1).max(limits.pageSize).optional().describe('Default: 100.'),
  cursor: z.int().nonnegative().optional().describe('The `next_cursor` of the page before.'),
};

export const next_cursor = z.int().optional().describe('Absent on the last page.');

export const notice_id = nonBlank(200);

export const wait = z.number().min(0).max(limits.waitSeconds).optional();
