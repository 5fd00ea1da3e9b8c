import type { Input } from '@countersign/contracts/operations';
import type { Command } from 'commander';
import { UsageError } from '../errors';
import type { OutputOptions } from '../output';
import { change, type Fields } from './change-task';
import { command, ifUnmoved } from './options';
import { type StepOptions, withStepOptions } from './step-options';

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

type SteerOptions = OutputOptions & { statusSince?: string };

export function addAmendCommands(program: Command): void {
  command(program, 'assign <task> <actor>', 'give a task to a worker')
    .addOption(ifUnmoved())
    .action((task_id: string, assignee: string, { statusSince, json }: SteerOptions) =>
      change('assign_task', { task_id, assignee, status_since: statusSince, json }),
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
  command(program, 'move-base <task> <revision>', 'move the commit that claims must descend from')
    .option('--reason <text>', 'why; required when the new base does not descend from the old one')
    .action(async (task_id: string, revision: string, options: Fields<'move_base', 'base'>) => {
      const base = await (await import('../working-tree')).commitId(revision, process.cwd());
      await change('move_base', { task_id, base, ...options });
    });
  command(program, 'stop-recheck <task> [reason]', 'stop running a task’s steps again').action(
    (task_id: string, reason: string | undefined, { json }: OutputOptions) =>
      change('stop_recheck', { task_id, reason, json }, ({ id }) => `Task ${id} will not be rechecked.`),
  );
  command(program, 'cancel <task> [reason]', 'end a task without verifying it')
    .addOption(ifUnmoved())
    .action((task_id: string, reason: string | undefined, { statusSince, json }: SteerOptions) =>
      change('cancel_task', { task_id, reason, status_since: statusSince, json }),
    );
}
