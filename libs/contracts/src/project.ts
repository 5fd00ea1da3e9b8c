import { z } from 'zod';
import { GitUrl, list, Slug } from './scalars';

export { DEFAULT_PROJECT, INSTALLATION } from './default-project';

export const Project = z.object({
  name: Slug,
  sources: list(GitUrl, 100)
    .optional()
    .describe('The URLs and folders at or under which the project’s own admins may register repositories.'),
});
export type Project = z.infer<typeof Project>;

/** The field with which a call says in which project it makes or changes something. */
export const inProject = Slug.optional().describe(
  'Default: that of the task or repository that the call names, else `default`, else your only project.',
);

/** The field with which a call narrows what it reads. */
export const onlyProject = Slug.optional().describe('Only this project. Default: all of yours.');

export const Pool = z.strictObject({
  name: Slug,
  projects: z.array(Slug).max(1000).describe('The projects that may use the pool, and so all that it lends.'),
});
export type Pool = z.infer<typeof Pool>;
