import type { Client } from '@countersign/client/client';
import type { Input } from '@countersign/contracts/operations';
import type { Task } from '@countersign/contracts/task';
import type { Command } from 'commander';
import { call, withClient } from '../connection';
import { UsageError } from '../errors';
import { findRepository } from '../repositories';
import { type OutputOptions, print, table } from '../output';
import { renderStatus } from '../render/task';
import { change, type Fields } from './change-task';
import { command, commaSeparated, labelsOption, number, priorityOption, repeated } from './options';
import { inProject, WHERE } from './project-option';
import { type StepOptions, withStepOptions } from './step-options';

type NewTask = Input<'create_task'>;

interface CreateOptions
  extends
    OutputOptions,
    StepOptions,
    Pick<NewTask, 'id' | 'kind' | 'assignee' | 'pool' | 'stage' | 'parent' | 'supersedes' | 'priority' | 'labels'> {
  file?: string;
  criterion?: string[];
  repository?: string;
  base?: string;
  follow?: string;
  verifyBy?: NewTask['verify_by'];
  dependsOn?: string[];
}

const EXAMPLES = `
Examples:
  countersign create "Counts multiply" -c "Three items cost three times one" --repository shop --test "npm test"
  countersign create "Roll out" -c "It answers" --http https://shop.example/health --expect contains:ok
  countersign create --file task.yaml      (every field of the contract; flags override the file)`;

/** Without --base, the contract pins what the repository has checked out now. */
async function pinnedRepository(
  client: Client,
  { repository: name, base, follow }: CreateOptions,
): Promise<NewTask['repository']> {
  if (name === undefined) {
    if (base ?? follow) throw new UsageError('--base and --follow go with --repository.');
    return undefined;
  }
  if (follow !== undefined && base === undefined) return { name, follow };
  const { url } = await findRepository(client, name);
  const [{ commitId }, { existsSync }] = await Promise.all([import('../working-tree'), import('node:fs')]);
  return {
    name,
    follow,
    base: await commitId(base ?? 'HEAD', url.startsWith('/') && existsSync(url) ? url : process.cwd()),
  };
}

/** Gathers a task's fields from the flags and the file, and sends them. */
async function sendTask(
  title: string | undefined,
  options: CreateOptions,
  send: (client: Client, fields: NewTask) => Promise<Task>,
): Promise<Task> {
  const { file, criterion, steps, verifyBy, dependsOn, id, kind, assignee, pool, stage, parent, supersedes } = options;
  if (file === undefined && (title === undefined || criterion === undefined)) {
    throw new UsageError(
      'A task needs a title and at least one --criterion, or a --file. See `countersign create --help`.',
    );
  }
  return withClient(async (client) => {
    const named = {
      acceptance_criteria: criterion,
      verification_steps: steps,
      verify_by: verifyBy,
      depends_on: dependsOn,
    };
    const flags = {
      title,
      id,
      kind,
      assignee,
      pool,
      stage,
      parent,
      supersedes,
      priority: options.priority,
      labels: options.labels,
      ...named,
      repository: await pinnedRepository(client, options),
    };
    const given: object = Object.fromEntries(Object.entries(flags).filter(([, value]) => value !== undefined));
    const sendWith = (written: object): Promise<Task> => send(client, { ...written, ...given } as NewTask);
    return file === undefined ? sendWith({}) : (await import('../input-file')).withInputFile(file, sendWith);
  });
}

async function create(title: string | undefined, options: CreateOptions): Promise<void> {
  print(options, await sendTask(title, options, (client, fields) => client.call('create_task', fields)), renderStatus);
}

async function propose(task_id: string, title: string | undefined, options: CreateOptions): Promise<void> {
  const task = await sendTask(title, options, (client, fields) => client.call('propose_task', { ...fields, task_id }));
  print(
    options,
    task,
    ({ proposals }) => `It is proposal ${proposals?.length} on ${task_id}, and waits for the assigner.`,
  );
}

async function apply(file: string, options: OutputOptions): Promise<void> {
  const { withInputFile } = await import('../input-file');
  const applied = await withInputFile(file, (plan) => call('apply_plan', plan as Input<'apply_plan'>));
  print(options, applied, ({ tasks }) =>
    table(
      ['KEY', 'TASK', ''],
      tasks.map(({ key, id, created }) => [key, id, created ? 'created' : 'unchanged']),
      '',
    ),
  );
}

function withContractOptions(creating: Command): Command {
  creating
    .option('-f, --file <path>', 'YAML or JSON, or - for standard input')
    .option('-c, --criterion <text>', 'what is true when it is done (repeatable)', repeated)
    .option('--kind <kind>', 'fix (the default), feature, refactor, tests, docs, chore or any')
    .option('--repository <name>', 'a registered repository')
    .option('--base <revision>', 'the commit that the work starts from (default: HEAD)')
    .option('--follow <branch>', 'judge the claim merged onto this branch');
  return withStepOptions(creating)
    .option('--verify-by <who>', 'steps, review or both')
    .option('--stage <stage>', 'internal, build-demo, demo-publish or publish')
    .option('--pool <name>', 'the verifier pool')
    .option('--depends-on <tasks>', 'separated by commas', commaSeparated)
    .option('--parent <task>', 'a task that waits for this one')
    .addOption(priorityOption())
    .addOption(labelsOption('what workers can ask for it by'));
}

export function addCreateCommands(program: Command): void {
  withContractOptions(inProject(command(program, 'create [title]', 'create a task, from flags or a file'), WHERE))
    .option('--assignee <actor>', 'the worker (default: whoever takes it)')
    .option('--supersedes <task>', 'the task that this one replaces: rejected, cancelled, or verified and not landed')
    .option('--id <id>', 'your own id for the task')
    .addHelpText('after', EXAMPLES)
    .action(create);

  inProject(command(program, 'apply <file>', 'create all of a plan’s tasks or none; safe to repeat'), WHERE).action(
    apply,
  );

  withContractOptions(
    command(program, 'propose <task> [title]', 'propose a follow-up to a task that you worked on'),
  ).action(propose);
  command(program, 'accept-proposal', 'create a proposed task, with yourself as its assigner')
    .argument('<task>', 'the task that it was proposed on')
    .argument('<proposal>', 'its number', number)
    .option('--assignee <actor>', 'the worker (default: whoever takes it)')
    .addOption(priorityOption())
    .addOption(labelsOption('in place of those proposed'))
    .option('--id <id>', 'your own id for the new task')
    .action((task_id: string, proposal: number, options: Fields<'accept_proposal', 'proposal'>) =>
      change('accept_proposal', { task_id, proposal, ...options }),
    );
  command(program, 'decline-proposal', 'turn down a proposed task')
    .argument('<task>', 'the task that it was proposed on')
    .argument('<proposal>', 'its number', number)
    .argument('[reason]')
    .action((task_id: string, proposal: number, reason: string | undefined, { json }: OutputOptions) =>
      change('decline_proposal', { task_id, proposal, reason, json }, () => `Proposal ${proposal} is declined.`),
    );
}
