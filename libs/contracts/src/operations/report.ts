import { z } from 'zod';
import { ACTORS, type Operations } from '../operation';
import { onlyProject } from '../project';
import { Report } from '../report';

export const reportOperations = {
  get_report: {
    summary: 'Count the false completions that were caught, and where verification itself fell short.',
    kind: 'query',
    route: 'GET /v1/report',
    roles: ACTORS,
    scope: 'projects',
    input: z.strictObject({
      project: onlyProject,
      days: z.number().positive().max(36_500).optional().describe('Default: 30.'),
    }),
    output: Report,
  },
} as const satisfies Operations;
