import { z } from 'zod';
import { Commit } from './scalars';

/** The verified work of a task that another builds on, in the same repository. */
export const Foundation = z.object({
  task_id: z.string(),
  commit: Commit,
  base: Commit.describe('The commit that it was judged against.'),
  forks: z.array(Commit).optional().describe('Where its own change starts, if it was stacked on other work.'),
  bundled: z.boolean().optional(),
  landed: Commit.optional(),
  reverted: Commit.optional(),
  replaces: z.array(Commit).describe('The verified commits of the tasks that it supersedes.'),
  needed: z.boolean().describe('The task itself builds on it, or work does that has not landed.'),
  child: z.boolean().optional(),
});
export type Foundation = z.infer<typeof Foundation>;

/** What a claim was judged on, where that is more than its `base`. */
export const Stacked = z.object({
  tree: z.string().max(64).describe('The git tree of `base` with the work that the task builds on.'),
  count: z.int().describe('How many tasks had work that `base` lacked.'),
  work: z
    .array(
      z.object({
        task_id: z.string(),
        commit: Commit,
        forks: z.array(Commit).optional().describe('What it was merged from.'),
      }),
    )
    .describe('Those tasks, unless they are very many.'),
  forks: z.array(Commit).optional().describe('The commits of others on which the claimed one is stacked.'),
});
export type Stacked = z.infer<typeof Stacked>;

const NAMED = 5;

export const nameWork = ({ work, count }: Pick<Stacked, 'work' | 'count'>): string =>
  `the work of ${work
    .slice(0, NAMED)
    .map(({ task_id }) => task_id)
    .join(', ')}${count > NAMED ? ` and ${count - NAMED} more` : ''}`;
