import { z } from 'zod';
import { type Operations, READERS } from '../operation';
import { Commit, Name } from '../scalars';

const TreeId = z
  .string()
  .regex(/^([0-9a-f]{40}|[0-9a-f]{64})$/, 'must be a full tree id, as `git rev-parse HEAD^{tree}` prints it');

const TreeVerdict = z.object({
  verified: z.boolean(),
  tasks: z.array(z.string()).describe('The ids of the tasks that verified these very files, newest first.'),
  reason: z.string().optional().describe('Why a verified task that judged these files does not count.'),
  tree: z.string().optional().describe('Absent for a commit that the server cannot find.'),
});
export type TreeVerdict = z.infer<typeof TreeVerdict>;

const lookUp = { kind: 'query', roles: READERS, output: TreeVerdict } as const;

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
} as const satisfies Operations;
