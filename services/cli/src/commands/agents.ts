import { type Moment, MOMENTS } from '@countersign/agents/hook-protocol';
import { AGENTS } from '@countersign/agents/names';
import { Argument, type Command, Option } from 'commander';
import type { HookOptions } from '../agents/hook';
import type { InitOptions } from '../agents/init';
import type { McpOptions } from '../agents/mcp';
import type { RunOptions } from '../agents/run';
import { withEnvironmentOptions } from './environment-options';
import { command, commaSeparated, dataOption, labelsOption, number, repeated } from './options';
import { inProject } from './project-option';

const agentOption = (description: string): Option => new Option('--agent <name>', description).choices(AGENTS);

const RUN_EXIT_CODES = `
Exits with 0 when every task is verified, 1 when one is escalated, blocked or closed, 2 when nothing could be run,
and 3 when the rest wait for a person.`;

export function addAgentCommands(program: Command): void {
  withEnvironmentOptions(
    inProject(
      command(program, 'init', 'have your agent’s every “done” in this repository checked'),
      'the project that owns the repository (default: the one that has it, else your own)',
    ),
  )
    .addOption(agentOption('default: the one that this repository or PATH has'))
    .option('--test <command>', 'how to run the tests (repeatable; default: detected)', repeated)
    .option('--setup <command>', 'how to install dependencies, or "" for nothing (default: detected)')
    .option('--try', 'run the set-up and the tests again, though nothing is new')
    .option('--no-try', 'do not run them')
    .option('--person <name>', 'your name on the record (default: your login name)')
    .option('--accept <codes>', 'disclosures that need no approval, such as exit_code_only', commaSeparated)
    .option('--review', 'have your agent’s CLI judge each change against your prompt, which spends your tokens')
    .option('--no-review', 'stop that')
    .option('--remove', 'undo `init` here, for every agent or for --agent; the record is kept')
    .addOption(dataOption())
    .action(async (options: InitOptions) => (await import('../agents/init')).init(options));

  program
    .command('hook')
    .description('called by an agent when a turn starts or stops, or a session ends; `init` sets it up')
    .addArgument(new Argument('[moment]').choices(MOMENTS).default('stop'))
    .addOption(agentOption('default: the first that `init` set up'))
    .addOption(dataOption())
    .action(async (moment: Moment, options: HookOptions) => (await import('../agents/hook')).hook(moment, options));

  program
    .command('early-run <base> <folder>', { hidden: true })
    .addOption(dataOption())
    .action(async (base: string, folder: string, options: HookOptions) =>
      (await import('../agents/early-run')).askForEarlyRun(base, folder, options),
    );

  inProject(program.command('mcp'), 'the project of tool calls that name none')
    .description('serve the MCP tools on standard input and output')
    .addOption(agentOption('act as this agent, as `init` set it up here (default: COUNTERSIGN_TOKEN)'))
    .option('--no-work-gate', 'do not list the work gate’s tools')
    .addOption(dataOption())
    .action(async (options: McpOptions) => (await import('../agents/mcp')).mcp(options));

  inProject(
    command(program, 'run [task]', 'have agents do a task, a plan or the queue, until each is verified or escalated'),
    'only this project’s tasks, of the plan or the queue',
  )
    .requiredOption('--runner <name>', `${AGENTS.join(', ')}, or one from the runners file`)
    .option('--plan <name>', 'run this plan’s tasks, in dependency order')
    .option('--workers <count>', 'how many tasks to run at once; without --plan, they are taken from the queue', number)
    .addOption(labelsOption('from the queue, only tasks with all of these'))
    .option('--wait <seconds>', 'how long to wait once the queue is empty and all work has ended (default: 0)', number)
    .option('--runners <file>', 'your own runners (default: runners.yaml in the data folder)')
    .option('--timeout <seconds>', 'how long one attempt may take', number, 3600)
    .addOption(dataOption())
    .addHelpText('after', RUN_EXIT_CODES)
    .action(async (task: string | undefined, options: RunOptions) =>
      (await import('../agents/run')).run(task, options),
    );
}
