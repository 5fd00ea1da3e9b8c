import { z } from 'zod';
import { Scope } from '../finding';
import { Digest, list } from '../scalars';
import { commands, entries, FilePath, globs, MAX_FILES, part, prose } from './parts';

export const Brief = z.strictObject({
  kind: part(
    z.enum(['new_product', 'change']),
    'A `change` to an existing repository needs only idea and verification. The default is `new_product`, or `change` on a task with a repository.',
  ),
  idea: prose('What is to be built or changed, and why.'),
  users: entries('Who will use it.'),
  core_flows: entries('What a user does with it, one flow an entry.'),
  stack: entries('Languages, frameworks and services.'),
  storage: entries('What is kept and where, or "none".'),
  risk: entries('What could go wrong or do harm.'),
  verification: entries('Commands, or results that can be observed, that will show it is done.'),
  non_goals: entries('What is left out on purpose.'),
});
export type Brief = z.infer<typeof Brief>;

export const PreEditContract = z.strictObject({
  intent: prose('The behaviour that will be different afterwards.'),
  likely_files: globs('The files, directories or globs that you expect to change, tests included.'),
  scope: part(Scope, 'A hard limit on what may change. It can narrow the scope of the task, never widen it.'),
  non_goals: entries('What you will leave alone, or "none".'),
  assumptions: entries('What you take to be true without having checked, or "none".'),
  checks: commands('The commands that must pass, such as "npm test". Only these may be claimed later.'),
  stop_conditions: entries('When you will stop and ask instead of going on.'),
  rollback: prose('How the work can be undone. Needed when it destroys data or history.'),
});
export type PreEditContract = z.infer<typeof PreEditContract>;

export const ContractGiven = part(
  PreEditContract.extend({ id: part(Digest, 'Shows that the contract is unchanged.') }),
  'The contract that create_pre_edit_contract returned. Leave it out with a task_id: the recorded one is used.',
);
export type ContractGiven = NonNullable<z.infer<typeof ContractGiven>>;

const Slice = z.strictObject({
  name: prose('A short label.', 200),
  goal: prose('The one thing that this slice achieves.'),
  inputs: entries('What it starts from, or "none".'),
  outputs: entries('What exists afterwards. Write a file as its path.'),
  allowed_directories: globs('Where it may make changes.'),
  forbidden_files: globs('What it must not touch, or "none".'),
  checks: commands('The commands that show it is done.'),
  stop_condition: prose('When work on this slice stops.'),
});
export type Slice = z.infer<typeof Slice>;

export const BuildPlan = z.strictObject({
  slices: part(list(Slice, 50), 'The steps of the work, in order.'),
  new_repository: part(
    z.boolean(),
    'If true, the outputs must include AGENTS.md, docs/architecture-contract.md and docs/build-plan.md.',
  ),
  available_checks: commands('The checks that the repository has. A contract, when there is one, decides instead.'),
  contract: ContractGiven,
});
export type BuildPlan = z.infer<typeof BuildPlan>;

export const Layer = z.enum(['ui', 'client', 'server', 'database', 'shared']);
export type Layer = z.infer<typeof Layer>;

const placement = {
  path: FilePath.describe('From the root of the repository.'),
  imports: entries('The packages and paths that it imports at run time, as written in the source.', 500, 1024),
  layer: part(Layer, 'Where its code runs. Without it, the path decides.'),
};

const PlannedFile = z.strictObject({
  ...placement,
  purpose: prose('Why the file exists.', 2000),
  responsibilities: entries('What it does, one job an entry.'),
  lines: part(z.int().nonnegative(), 'Its expected length.'),
});
export type PlannedFile = z.infer<typeof PlannedFile>;

export const FilePlan = z.strictObject({
  files: part(list(PlannedFile), 'The files that you will create or change.'),
  contract: ContractGiven,
});
export type FilePlan = z.infer<typeof FilePlan>;

const FileSummary = z.strictObject({ ...placement, lines: part(z.int().nonnegative(), 'Its length.') });
export type FileSummary = z.infer<typeof FileSummary>;

const AcceptedFinding = z.strictObject({
  code: z.string().max(100).describe('The code of the finding.'),
  path: FilePath.describe('The file, a directory or a glob.'),
  reason: prose('Why it is accepted.', 2000),
});

export const RepoStructure = z.strictObject({
  files: part(list(FileSummary, MAX_FILES), 'A summary of each source file, never its contents.'),
  directories: part(list(FilePath, MAX_FILES), 'Further directories, so that imports of them are seen as local.'),
  baseline: part(list(AcceptedFinding, 200), 'Findings that are known and accepted.'),
});
export type RepoStructure = z.infer<typeof RepoStructure>;
