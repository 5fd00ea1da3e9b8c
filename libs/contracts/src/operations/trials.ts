import { z } from 'zod';
import type { Operations } from '../operation';
import { RunProgress } from '../progress';
import { RunReport } from '../run';
import { Slug } from '../scalars';
import { NewTrial, Trial } from '../trial';
import { wait } from './fields';

const fromPool = { kind: 'command', scope: 'installation', roles: ['service:verifier'] } as const;

export const trialOperations = {
  start_trial: {
    summary: 'Have a pool run a repository’s set-up and steps once. It decides nothing and is not recorded.',
    kind: 'command',
    route: 'POST /v1/trials',
    status: 202,
    roles: ['admin'],
    scope: 'repository',
    input: NewTrial,
    output: Trial,
  },
  get_trial: {
    summary: 'Read a trial. One that nobody has read for a minute is ended, and after an hour it is forgotten.',
    kind: 'query',
    route: 'GET /v1/trials/{id}',
    roles: ['admin'],
    scope: 'projects',
    input: z.strictObject({ id: Slug, wait: wait.describe('Wait up to this many seconds for it to end.') }),
    output: Trial,
  },
  report_trial: {
    ...fromPool,
    summary: 'Report what a trial found, or why it found nothing.',
    input: Trial.pick({ id: true, result: true, reason: true }),
    output: z.object({}),
  },
  report_progress: {
    ...fromPool,
    summary: 'Say what is being done for a run or a trial.',
    input: z.strictObject({
      job: z.union([RunReport.pick({ task_id: true, claim: true, run: true }), z.object({ trial: Slug })]),
      progress: RunProgress,
    }),
    output: z.object({ wanted: z.boolean().describe('False for a trial that has ended, or whose caller has gone.') }),
  },
} as const satisfies Operations;
