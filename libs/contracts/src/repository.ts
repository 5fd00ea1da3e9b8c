import { z } from 'zod';
import { AcceptableCode } from './disclosure';
import { Environment } from './environment';
import { limits } from './limits';
import { Branch, GitUrl, list, Name, nonBlank, RelativePath, Text } from './scalars';
import { ContractStep, Step } from './step';

const TestName = nonBlank(1024);
const Glob = RelativePath.refine((glob) => !glob.startsWith('!'), 'must not start with "!": name only what is meant');

/** What holds for every task in a repository, whatever its contract says. */
export const Floor = z.strictObject({
  required_steps: list(Step, limits.steps).optional().describe('They run for every task, before the contract’s own.'),
  protect: list(Glob).optional().describe('Paths or globs that every task’s steps take from the base.'),
  assigners: list(Name).optional().describe('If it names anyone, only they and admins can create tasks here.'),
  never_accept: list(AcceptableCode).optional().describe('Disclosures that no contract can accept in advance.'),
});
export type Floor = z.infer<typeof Floor>;

export const NewRepository = z.strictObject({
  name: Name,
  url: GitUrl.describe('A git URL or a local path.'),
  setup: Text.optional().describe(
    'A command that installs dependencies, such as `npm ci`. It reaches public hosts and the pool’s registries.',
  ),
  default_steps: list(Step, limits.steps)
    .optional()
    .describe('A task has these, unless an assigner who is not its assignee gives it a hard step.'),
  known_failures: list(TestName).optional().describe('Tests that may go on failing, named as in `must_pass`.'),
  source: list(Glob).optional().describe('Paths or globs that are the product, whatever reads them.'),
  branch: Branch.optional().describe('Where work lands. Default: the branch that HEAD names.'),
  ...Floor.shape,
  ...Environment.shape,
});

export const SavedRepository = z.object({
  ...NewRepository.shape,
  default_steps: z.array(ContractStep),
  required_steps: z.array(ContractStep).optional(),
});

/** What an approval can make stand for the repository's later claims. */
export const Allowances = NewRepository.pick({ known_failures: true, source: true }).extend({
  accept: list(z.strictObject({ code: AcceptableCode, paths: list(Glob, 100).min(1) }), 10)
    .optional()
    .describe('A disclosure with this code holds no claim when these paths or globs cover all of its `paths`.'),
});
export type Allowances = z.infer<typeof Allowances>;

export const Forgotten = Allowances.extend({ flaky_tests: list(Text).optional() });
export type Forgotten = z.infer<typeof Forgotten>;

/** One thing that an approval made stand. */
export const Precedent = z.object({
  type: z.enum(['known_failure', 'source', 'accept']),
  code: AcceptableCode.optional().describe('The disclosure that is accepted.'),
  value: z.string().describe('A test’s name, or a path or glob.'),
  by: z.string().describe('It does not count for a task of which they are a maker.'),
  task_id: z.string(),
});
export type Precedent = z.infer<typeof Precedent>;

export const Repository = SavedRepository.extend({
  project: z.string(),
  precedents: z.array(Precedent).optional(),
  flaky_tests: z.array(z.string()).optional().describe('Tests that both passed and failed on a base, oldest first.'),
});
export type Repository = z.infer<typeof Repository>;

/** What a task must have been held to, for its verdict to count for the repository's commits. */
export interface RepositoryRules {
  /** The required steps, or else the default ones. */
  steps: ContractStep[];
  protect: string[];
  /** With the admins. Absent when every assigner may create tasks. */
  assigners?: string[];
  never_accept: string[];
}
