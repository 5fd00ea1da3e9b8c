import { z } from 'zod';
import { isBlank } from './blank';
import { AcceptableCode } from './disclosure';
import { Scope } from './finding';
import { Kind } from './kind';
import { limits } from './limits';
import { inProject } from './project';
import { Branch, Commit, list, Name, nonBlank, seconds, Slug, Time } from './scalars';
import { ContractStep, Step } from './step';

const YEAR_SECONDS = 365 * 86_400;
const PRIORITY = 1_000_000_000;

const PinnedRepository = z
  .strictObject({
    name: Name,
    base: Commit.optional().describe('The claim must descend from this commit, and differ from it.'),
    follow: Branch.optional().describe('Judge the claim merged onto the tip of this protected branch.'),
  })
  .refine(({ base, follow }) => base ?? follow, { path: ['base'], error: 'is required, unless `follow` is given' });

const Stage = z.enum(['internal', 'build-demo', 'demo-publish', 'publish']);
const VerifyBy = z.enum(['steps', 'review', 'both']);
const OnRejection = z.enum(['retry', 'close']);

const Label = z
  .string()
  .max(limits.nameLength)
  .regex(/^[A-Za-z0-9][\w.:/=+-]*$/, 'must start with a letter or digit, and hold only those and _ . : / = + -');
export const Labels = list(Label, limits.labels);

export const NewContract = z.strictObject({
  title: nonBlank(limits.titleLength),
  description: z.string().max(limits.textLength).optional(),
  acceptance_criteria: z
    .array(z.string().max(limits.textLength), 'must be a list of what is true when the task is done')
    .min(1, { error: 'needs at least one criterion', abort: true })
    .max(limits.criteria)
    .refine((criteria) => !criteria.every(isBlank), { path: [0], error: 'must not be blank' })
    .overwrite((criteria) => criteria.filter((criterion) => !isBlank(criterion)))
    .describe('What is true when the task is done. Blank entries are dropped. Criteria never change.'),
  kind: Kind.optional().describe('What a claim in a repository must show. Default: as for `fix`.'),
  verification_steps: list(Step, limits.steps).optional().describe('Checks that an independent worker runs.'),
  verify_by: VerifyBy.optional().describe('Default: `steps` when there is a hard step, else `review`.'),
  review_optional: z
    .boolean()
    .optional()
    .describe(
      'With `both`: the steps decide, and no person is asked, where no reviewer agent could check the criteria.',
    ),
  repository: PinnedRepository.optional(),
  on_rejection: OnRejection.optional().describe('Default: `retry`.'),
  evidence_required: list(Slug, limits.evidenceItems).optional().describe('Kinds of evidence a claim must attach.'),
  stage: Stage.optional().describe('Default: `internal`. The others are outward.'),
  produces_code: z.boolean().optional().describe('Default: true.'),
  pool: Slug.optional().describe('The verifier pool. Default: the project’s only one, or else `default`.'),
  scope: Scope.optional(),
  protect: list(nonBlank(1024)).optional().describe('Paths or globs that the steps take from the base.'),
  accept_disclosures: list(AcceptableCode).optional(),
  depends_on: list(Slug).optional().describe('Tasks that must be verified before work starts.'),
  parent: Slug.optional().describe('A task that cannot be claimed until this one is verified.'),
  priority: z.int().min(-PRIORITY).max(PRIORITY).optional().describe('Higher is handed out first. Default: 0.'),
  labels: Labels.optional().describe('Workers can ask for tasks by these.'),
  deadline: Time.optional(),
  artifact: nonBlank(1024).optional().describe('A file, absolute or in the repository, that will name the task’s id.'),
  close_on_artifact: z.boolean().optional(),
  recheck: seconds(YEAR_SECONDS).optional().describe('Once verified, run the steps again this often.'),
  work_gate: z.enum(['optional', 'required']).optional(),
});

export const NewTask = NewContract.extend({
  id: Slug.optional().describe('Your own id for the task. Default: a generated one.'),
  project: inProject,
  assignee: Name.optional(),
  supersedes: Slug.optional().describe(
    'The task that this one replaces: rejected, cancelled, or verified and not on its branch.',
  ),
});

/** A contract with its defaults filled in. */
export const Contract = z.object({
  ...NewContract.shape,
  verification_steps: z.array(ContractStep),
  verify_by: VerifyBy,
  on_rejection: OnRejection,
  stage: Stage,
  produces_code: z.boolean(),
  pool: Slug,
  depends_on: z.array(Slug),
  recheck: z.number().optional(),
});
export type Contract = z.infer<typeof Contract>;

export const Plan = z.strictObject({
  name: Slug.max(40).describe('Each task’s id is `NAME-KEY`, which makes applying the plan again safe.'),
  project: inProject,
  tasks: list(
    NewTask.omit({ id: true, project: true }).extend({
      key: Slug.max(59).describe('What `depends_on`, `parent` and `supersedes` call this task within the plan.'),
    }),
    limits.tasksPerPlan,
  ).min(1),
});
