import { z } from 'zod';
import { FORGE } from '../actor';
import { limits } from '../limits';
import { type Operations, READERS } from '../operation';
import { Commit, list, Name, Slug } from '../scalars';
import { Task } from '../task';
import { wait } from './fields';

const TreeId = z
  .string()
  .regex(/^([0-9a-f]{40}|[0-9a-f]{64})$/, 'must be a full tree id, as `git rev-parse HEAD^{tree}` prints it');

const TreeVerdict = z.object({
  verified: z.boolean(),
  tasks: z.array(z.string()).describe('The ids of the tasks that verified these very files, newest first.'),
  combination: z.string().optional().describe('The task of `check_commit` that verified them together, if one did.'),
  reason: z.string().optional().describe('Why a verified task that judged these files does not count.'),
  tree: z.string().optional().describe('Absent for a commit that the server cannot find.'),
});
export type TreeVerdict = z.infer<typeof TreeVerdict>;

const lookUp = { kind: 'query', scope: 'repository', roles: READERS, output: TreeVerdict } as const;

export const commitOperations = {
  get_commit: {
    ...lookUp,
    summary: 'Learn whether a commit’s files were verified, in this commit or in any other.',
    route: 'GET /v1/repositories/{name}/commits/{sha}',
    input: z.strictObject({ name: Name, sha: Commit }),
  },
  get_tree: {
    ...lookUp,
    summary: 'The same by a tree’s id, for a commit that has not been pushed.',
    route: 'GET /v1/repositories/{name}/trees/{tree}',
    input: z.strictObject({ name: Name, tree: TreeId }),
  },
  check_commit: {
    summary: 'Run verified tasks’ steps on a commit that combines them, as a merge queue’s does. It costs no strike.',
    kind: 'command',
    route: 'POST /v1/repositories/{name}/commits/{sha}/checks',
    status: 202,
    roles: ['assigner', FORGE],
    scope: 'repository',
    input: z.strictObject({
      name: Name,
      sha: Commit,
      base: Commit.describe('The commit onto which the tasks were merged, squashed or rebased.'),
      tasks: list(Slug, limits.tasksPerCombination).min(1).describe('Every task whose change `sha` adds to `base`.'),
      again: z.boolean().optional().describe('Start anew if the same was rejected or cancelled before.'),
      wait: wait.describe('Wait up to this many seconds for the verdict.'),
    }),
    output: Task,
  },
} as const satisfies Operations;
