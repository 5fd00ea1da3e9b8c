import { z } from 'zod';
import { RunProgress } from './progress';
import { inProject } from './project';
import { NewRepository } from './repository';
import { type Fence, type Job, StepResult } from './run';
import { Commit, list, RelativePath, Slug } from './scalars';

/** A repository's set-up and steps, to be run once by a pool before anything is claimed against them. */
export const NewTrial = z.strictObject({
  project: inProject,
  repository: NewRepository.describe('It need not be registered, and is not saved.'),
  commit: Commit.optional().describe('Default: the repository’s HEAD.'),
  bundled: z.boolean().optional().describe('`commit` was sent in a bundle, under the repository’s name.'),
  only_reach: z.boolean().optional().describe('Run nothing, and only learn whether the pool can read the URL.'),
  pool: Slug.optional(),
  detect: list(z.enum(['setup', 'default_steps', 'linters']), 3)
    .optional()
    .describe('What to work out from the commit’s files, in place of what `repository` gives. `linters` adds steps.'),
  uncommitted: list(RelativePath)
    .optional()
    .describe('Files of work in hand, whose failing tests are no known failures.'),
  ignored: list(RelativePath)
    .optional()
    .describe('What git ignores in the caller’s folder, so that a failure for want of one can say so.'),
});
export type NewTrial = z.infer<typeof NewTrial>;

/** Something that keeps tests from running as they should, and that only a person can mend. */
export const Obstacle = z.object({
  cause: z.enum(['ignored_file', 'service', 'build', 'tool', 'network', 'variable', 'setup', 'checkout', 'no_tests']),
  detail: z.string(),
  options: z.array(z.string()).optional().describe('Options of `init` and `repo try` that mend it.'),
});
export type Obstacle = z.infer<typeof Obstacle>;

export const TrialResult = z.object({
  outcome: z.enum(['ready', 'blocked']).describe('`blocked` says that no claim could get a right verdict yet.'),
  commit: Commit.optional(),
  repository: NewRepository.describe('The settings to register: those given, with all that the trial found.'),
  steps: z.array(StepResult).describe('What each step gave with those settings.'),
  notes: z.array(z.string()).describe('What was added or left out, and why.'),
  obstacles: z.array(Obstacle),
  reviewer: z.string().optional().describe('The pool’s reviewer agent, if it has one.'),
});
export type TrialResult = z.infer<typeof TrialResult>;

export const Trial = z.object({
  id: Slug,
  status: z.enum(['queued', 'running', 'finished', 'lost']),
  progress: RunProgress.optional().describe('Present while it is running.'),
  result: TrialResult.optional().describe('Present once it has finished.'),
  reason: z.string().optional().describe('Why it is lost, such as that its pool has no worker.'),
});
export type Trial = z.infer<typeof Trial>;

/** A trial, as a verifier worker receives it. */
export interface TrialDispatch extends Job {
  id: string;
  trial: NewTrial;
  fence?: Fence;
}
