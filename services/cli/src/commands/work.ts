import { type Command, Option } from 'commander';
import type { ClaimOptions } from '../claim';
import { call } from '../connection';
import { type OutputOptions, print } from '../output';
import type { TakeOptions } from '../take';
import { change, type Fields } from './change-task';
import { withCriteria } from './criteria-options';
import { command, ifUnmoved, labelsOption, number, repeated } from './options';
import { inProject } from './project-option';
import { withWrongTests } from './wrong-test-options';

const CLAIM_EXIT_CODES = `
Exits with 0 when the task is verified, 1 when the claim is refused or rejected, 2 when nothing was claimed,
and 3 when the claim still waits for a verdict or an approval.`;

export function addWorkCommands(program: Command): void {
  inProject(command(program, 'take', 'take the next task that is ready and nobody’s, and start it'))
    .addOption(labelsOption('only a task with all of these'))
    .option('--lease <duration>', 'it goes to another worker after this long without a heartbeat (default: 15m)')
    .option('--wait <seconds>', 'wait for a task', number)
    .addHelpText('after', '\nExits with 3 when there is no task.')
    .action(async (options: TakeOptions) => (await import('../take')).take(options));
  command(program, 'heartbeat <task>', 'say that work goes on, which renews your lease').action(
    async (task_id: string, options: OutputOptions) =>
      print(options, await call('heartbeat', { task_id }), ({ status, lease }) =>
        lease?.expires_at
          ? `Your lease runs until ${lease.expires_at}.`
          : `Task ${task_id} is ${status.replace('_', ' ')}.`,
      ),
  );
  command(program, 'release <task> [reason]', 'put a task back for another worker; it costs no strike')
    .addOption(ifUnmoved())
    .action((task_id: string, reason: string | undefined, options: OutputOptions & { statusSince?: string }) =>
      change('release_task', { task_id, reason, status_since: options.statusSince, json: options.json }),
    );
  const claiming = command(program, 'claim <task>', 'claim that a task is done, and wait for the verdict')
    .requiredOption('-m, --summary <text>', 'what you did')
    .option('--commit <revision>', 'default: HEAD, which needs a clean working tree')
    .option('--kind <kind>', 'refactor, if you changed code and no behaviour on a task of the kind any');
  withCriteria(withWrongTests(claiming))
    .option('--evidence <kind=file>', 'attach a file, such as test=output.log (repeatable)', repeated)
    .option(
      '--wait <seconds>',
      'how long to wait for the verdict (default: until no worker has been at it for an hour)',
      number,
    )
    .addHelpText('after', CLAIM_EXIT_CODES)
    .action(async (task: string, options: ClaimOptions) => (await import('../claim')).claim(task, options));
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
