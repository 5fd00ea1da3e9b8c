import { describeOutcome } from '@countersign/client/describe';
import type { Input, OperationName, Output } from '@countersign/contracts/operations';
import type { Task } from '@countersign/contracts/task';
import { Argument, type Command, Option } from 'commander';
import { call } from '../connection';
import { UsageError } from '../errors';
import { type OutputOptions, print } from '../output';
import { renderStatus } from '../render-task';
import { command, commaSeparated, number } from './options';
import { type StepOptions, withStepOptions } from './step-options';

type AboutTask = { [Name in OperationName]: Output<Name> extends Task ? Name : never }[OperationName];

/** A command's options that are fields of its operation, under the same names. */
type Fields<Name extends OperationName, Positional extends string = never> = OutputOptions &
  Omit<Input<Name>, 'task_id' | Positional>;

async function change<Name extends AboutTask>(
  name: Name,
  { json, ...input }: Input<Name> & OutputOptions,
  render = renderStatus,
): Promise<void> {
  print({ json }, (await call(name, input as Input<Name>)) as Task, render);
}

export function addWorkCommands(program: Command): void {
  command(program, 'accept <task>', 'take on a task').action((task_id: string, options: OutputOptions) =>
    change('accept_task', { task_id, ...options }),
  );
  command(program, 'start <task>', 'start work, or go on after a block').action(
    (task_id: string, options: OutputOptions) => change('start_task', { task_id, ...options }),
  );
  command(program, 'block <task> <reason>', 'say what keeps you from finishing; it costs no strike').action(
    (task_id: string, reason: string, options: OutputOptions) => change('block_task', { task_id, reason, ...options }),
  );
  command(program, 'check <task> <name>', 'record a check of the task’s output')
    .option('--failed', 'the check did not pass')
    .addOption(new Option('--provenance <source>', 'where its data came from').choices(['real', 'synthetic', 'none']))
    .option('--notes <text>', 'what you saw')
    .action(
      (
        task_id: string,
        name: string,
        { failed, ...options }: Fields<'record_check', 'name' | 'passed'> & { failed?: boolean },
      ) =>
        change('record_check', { task_id, name, passed: !failed, ...options }, ({ checks }) =>
          `Recorded. ${checks?.at(-1)?.label ?? ''}`.trim(),
        ),
    );
}

export function addJudgeCommands(program: Command): void {
  const whichClaim = (): Option =>
    new Option('--claim <number>', 'only if this is still the open claim').argParser(number);

  command(program, 'verify <task>', 'give the verdict on someone else’s claim')
    .addArgument(new Argument('<verdict>').choices(['verified', 'rejected']))
    .option('-m, --notes <text>', 'what you checked; a rejection must name the gap')
    .addOption(whichClaim())
    .action((task_id: string, verdict: 'verified' | 'rejected', options: Fields<'verify', 'verdict'>) =>
      change('verify', { task_id, verdict, ...options }, describeOutcome),
    );
  command(program, 'approve <task>', 'approve a passing claim by acknowledging its disclosures')
    .option('--acknowledge <codes>', 'each disclosure’s code, separated by commas', commaSeparated)
    .option('--reject', 'reject it instead, with a strike')
    .option('-m, --notes <text>', 'required with --reject')
    .addOption(whichClaim())
    .action((task_id: string, { reject, ...options }: Fields<'approve', 'decision'> & { reject?: boolean }) =>
      change('approve', { task_id, decision: reject ? 'rejected' : 'approved', ...options }, describeOutcome),
    );
  command(program, 'dispute <task>', 'mark a rejection as wrong, for the report')
    .requiredOption('--claim <number>', 'the rejected claim', number)
    .requiredOption('-m, --notes <text>', 'why it was wrong')
    .action((task_id: string, options: Fields<'dispute_rejection'>) =>
      change('dispute_rejection', { task_id, ...options }, () => 'Recorded.'),
    );
}

async function addSteps(
  task_id: string,
  { file, steps, json }: OutputOptions & StepOptions & { file?: string },
): Promise<void> {
  if (steps && file === undefined) return change('add_steps', { task_id, verification_steps: steps, json });
  if (steps || file === undefined)
    throw new UsageError('Give steps either as --test, --run and --http, or in a --file.');
  const { withInputFile } = await import('../input-file');
  return withInputFile(file, (written) => change('add_steps', { ...(written as Input<'add_steps'>), task_id, json }));
}

export function addAmendCommands(program: Command): void {
  command(program, 'assign <task> <actor>', 'give a task to a worker').action(
    (task_id: string, assignee: string, options: OutputOptions) =>
      change('assign_task', { task_id, assignee, ...options }),
  );
  withStepOptions(command(program, 'add-steps <task>', 'add verification steps'))
    .option('-f, --file <path>', 'YAML or JSON with `verification_steps`')
    .action(addSteps);
  command(program, 'waive <task> <code>', 'let a gate’s finding pass on this task')
    .requiredOption('--reason <text>', 'why')
    .option('--path <glob>', 'only in these files')
    .option('--rule <rule>', 'only this rule of the gate')
    .action((task_id: string, code: Input<'grant_waiver'>['code'], options: Fields<'grant_waiver', 'code'>) =>
      change('grant_waiver', { task_id, code, ...options }),
    );
  command(program, 'drop-dependency <task> <dependency>', 'stop waiting on a dependency or a child')
    .requiredOption('--reason <text>', 'why')
    .action((task_id: string, dependency: string, options: Fields<'drop_dependency', 'dependency'>) =>
      change('drop_dependency', { task_id, dependency, ...options }),
    );
  command(program, 'move-base <task> <revision>', 'move the commit that claims must descend from').action(
    async (task_id: string, revision: string, options: OutputOptions) => {
      const base = await (await import('../working-tree')).commitId(revision, process.cwd());
      await change('move_base', { task_id, base, ...options });
    },
  );
  command(program, 'cancel <task> [reason]', 'end a task without verifying it').action(
    (task_id: string, reason: string | undefined, options: OutputOptions) =>
      change('cancel_task', { task_id, reason, ...options }),
  );
}
