import { z } from 'zod';
import { DisclosureCode } from '../disclosure';
import { ClaimedCriteria, ClaimedKind, WrongTests } from '../kind';
import { limits } from '../limits';
import { ACTORS, type Operations } from '../operation';
import { Allowances } from '../repository';
import { CriterionReview, RunReport } from '../run';
import { Commit, list, nonBlank, Slug, Text } from '../scalars';
import { Provenance } from '../step';
import { Task } from '../task';
import { aboutTask, wait } from './fields';

const claim = z
  .int()
  .positive()
  .optional()
  .describe('The claim that you looked at. If another is open, nothing happens.');
const run = z
  .int()
  .positive()
  .optional()
  .describe('The claim’s `run` when you looked. If it has been checked again since, nothing happens.');
const judge = { kind: 'command', scope: 'task', status: 201, roles: ACTORS, output: Task } as const;

export const claimOperations = {
  claim_done: {
    summary: 'Claim that a task is done. It is not, until someone else has verified the claim.',
    kind: 'command',
    route: 'POST /v1/tasks/{task_id}/claims',
    status: 202,
    roles: ['worker'],
    scope: 'task',
    input: aboutTask({
      summary: Text.describe('What you did.'),
      commit: Commit.optional().describe('Required when the task has a repository.'),
      kind: ClaimedKind.optional().describe(
        'Say `refactor` if you changed code and no behaviour. It counts on a task whose kind is `any`, in the first claim.',
      ),
      wrong_tests: WrongTests.optional().describe(
        'Failing tests that you rewrote as wrong, and counter-tests that you contest. A person then decides.',
      ),
      criteria: ClaimedCriteria.optional().describe('For each criterion, the tests that show it, or why it is unmet.'),
      evidence: list(z.strictObject({ kind: Slug, text: z.string() }), limits.evidenceItems)
        .optional()
        .describe('Kinds include `diff`, `build`, `lint` and `test`.'),
      wait: wait.describe('Wait up to this many seconds for the verdict.'),
    }),
    output: Task,
  },
  verify: {
    ...judge,
    summary: 'Give the verdict on someone else’s claim. It takes the `verifier` role, or the task’s assigner.',
    route: 'POST /v1/tasks/{task_id}/verdicts',
    input: aboutTask({
      verdict: z.enum(['verified', 'rejected']),
      notes: z.string().max(limits.textLength).optional().describe('What you checked. A rejection must name the gap.'),
      criteria: list(CriterionReview, limits.criteria).optional(),
      claim,
      run,
    }),
  },
  approve: {
    ...judge,
    summary: 'Approve a passing claim by acknowledging each of its disclosures, or reject it with a strike.',
    route: 'POST /v1/tasks/{task_id}/approvals',
    input: aboutTask({
      decision: z.enum(['approved', 'rejected']),
      acknowledge: list(DisclosureCode).optional(),
      notes: Text.optional(),
      claim: claim.describe('The claim that you looked at. Required once a maker has claimed again from a hold.'),
      run,
      stand: Allowances.optional().describe('For an admin: what also counts for the repository’s later claims.'),
    }),
  },
  record_check: {
    ...judge,
    summary: 'Record a check of the task’s output, and where its data came from.',
    route: 'POST /v1/tasks/{task_id}/checks',
    input: aboutTask({
      name: nonBlank(limits.titleLength),
      passed: z.boolean(),
      provenance: Provenance.optional(),
      notes: Text.optional(),
    }),
  },
  dispute_rejection: {
    ...judge,
    summary: 'Mark a rejection as wrong, for the report. The task’s state stays as it is.',
    route: 'POST /v1/tasks/{task_id}/disputes',
    input: aboutTask({ claim: z.int().positive(), notes: Text }),
  },
  open_pool: {
    summary: 'Make sure that the calling pool’s queue exists.',
    kind: 'query',
    roles: ['service:verifier'],
    scope: 'installation',
    input: z.strictObject({}),
    output: z.object({}),
  },
  report_run: {
    summary: 'Report what a run found. A result for any run but the current one does not count.',
    kind: 'command',
    roles: ['service:verifier'],
    scope: 'task',
    input: RunReport,
    output: z.object({ counted: z.boolean() }),
  },
} as const satisfies Operations;
