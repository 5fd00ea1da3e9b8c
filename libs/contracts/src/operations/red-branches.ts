import { z } from 'zod';
import type { Operations } from '../operation';
import { BranchName, RedBranch } from '../red-branch';
import { Commit, Text } from '../scalars';

const acted = z.object({ acted: z.boolean() });

export const redBranchOperations = {
  list_red_branches: {
    summary: 'List the branches whose tip was last seen to fail the repository’s steps.',
    kind: 'query',
    roles: ['service:reconciler'],
    scope: 'projects',
    input: z.strictObject({}),
    output: z.object({ branches: z.array(RedBranch.omit({ detail: true }).extend({ url: z.string() })) }),
  },
  check_branch: {
    summary: 'Have a pool run the repository’s steps on a red branch, unless it has lately done so on this tip.',
    kind: 'command',
    roles: ['service:reconciler'],
    scope: 'repository',
    input: z.strictObject({ ...BranchName.shape, tip: Commit.optional() }),
    output: acted,
  },
  report_branch: {
    summary: 'Report how the repository’s steps ended on a red branch.',
    kind: 'command',
    roles: ['service:verifier'],
    scope: 'repository',
    input: z.strictObject({
      ...BranchName.shape,
      notice_id: z.string(),
      commit: Commit.optional().describe('Absent when the branch is gone.'),
      detail: Text.optional().describe('What fails. Absent when nothing does.'),
    }),
    output: acted,
  },
} as const satisfies Operations;
