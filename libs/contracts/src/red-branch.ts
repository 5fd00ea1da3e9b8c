import { z } from 'zod';
import { Commit } from './scalars';

export const RED_DETAIL_LENGTH = 2000;

/** How the repository's steps fail on a commit. */
export const Redness = z.object({ commit: Commit, detail: z.string() });
export type Redness = z.infer<typeof Redness>;

export const BranchName = z.object({ repository: z.string(), branch: z.string() });
export type BranchName = z.infer<typeof BranchName>;

/** A branch whose tip fails the repository's steps. It is known by its notice for as long as that lasts. */
export const RedBranch = BranchName.extend({
  ...Redness.shape,
  notice_id: z.string(),
  pool: z.string().describe('The pool that saw it fail, and that looks again.'),
});
export type RedBranch = z.infer<typeof RedBranch>;

export const Deferral = Redness.extend({
  branch: z.string(),
  output: z.string().describe('What failed with the claim, for which the branch may be to blame.'),
});
