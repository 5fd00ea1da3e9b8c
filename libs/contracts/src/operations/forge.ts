import { z } from 'zod';
import { FORGE, ForgeUser } from '../actor';
import { SubmittedClaim } from '../claim';
import { limits } from '../limits';
import type { Operations } from '../operation';
import { Branch, Commit, list, Name, nonBlank, Slug } from '../scalars';
import { Task } from '../task';

const Url = nonBlank(2048);

/** An open pull request as the forge has it now. */
const PullRequestState = z.strictObject({
  repository: Name,
  number: z.int().positive(),
  url: Url,
  draft: z.boolean(),
  title: nonBlank(limits.titleLength),
  commit: Commit,
  target: Branch,
  into_branch: z.boolean().describe('The target is the repository’s branch.'),
  from_fork: z.boolean(),
  author: ForgeUser,
  contributors: list(ForgeUser).describe('The authors and committers of its commits.'),
  says: SubmittedClaim.pick({ kind: true, late: true, wrong_tests: true, criteria: true }),
  names: list(Slug).describe('What may be the id of its task, the likeliest first.'),
  own_task: Slug.describe('The id of the first task that is made for it, if it names none.'),
  pool: Slug.optional(),
  outsiders_pool: Slug.optional().describe('Runs the forks of users who are no actors, without anyone’s leave.'),
  approvals: list(z.strictObject({ user: ForgeUser, url: Url }))
    .optional()
    .describe('Reviews that approved this commit after the forge showed what `seen` waits for.'),
  rerun: z.string().optional().describe('The `reference` of a claim that someone asked to run again.'),
  seen: z
    .string()
    .optional()
    .describe('The `reference` that the caller had before it read the forge. Unless that is current, nothing is done.'),
});
export type PullRequestState = z.infer<typeof PullRequestState>;

const PullRequestStanding = z.object({
  reference: z.string().describe('Names the latest run of the task that decides.'),
  due: z.boolean().optional().describe('Something is to be done, and `seen` was not current.'),
  task: Task.optional().describe('It has the claim of the commit, or else would have.'),
  claim: z.int().optional(),
  beside: z.string().optional().describe('The named task, where it is verified and that is not enough.'),
  awaits_admission: z.boolean().optional().describe('It is an outsider’s fork, and nobody has let this commit run.'),
  obstacle: z.string().optional().describe('Why the commit cannot be claimed, or does not count though verified.'),
  approvers: z.array(z.string()).describe('The forge users who could let it run, or approve its hold.'),
});
export type PullRequestStanding = z.infer<typeof PullRequestStanding>;

export const forgeOperations = {
  follow_pull_request: {
    summary: 'Bring the record up to date with a pull request, and learn how its commit stands.',
    kind: 'command',
    roles: [FORGE],
    scope: 'repository',
    input: PullRequestState,
    output: PullRequestStanding,
  },
  close_pull_request: {
    summary: 'Cancel a pull request’s own task, if that is open.',
    kind: 'command',
    roles: [FORGE],
    scope: 'repository',
    input: z.strictObject({ repository: Name, number: z.int(), end: z.enum(['merged', 'closed', 'deleted']) }),
    output: z.object({ acted: z.boolean() }),
  },
  list_pull_requests: {
    summary: 'List the pull requests whose own tasks are open, so that one that was closed unheard is found.',
    kind: 'query',
    roles: [FORGE],
    scope: 'repository',
    input: z.strictObject({ repository: Name }),
    output: z.object({ numbers: z.array(z.int()) }),
  },
} as const satisfies Operations;
