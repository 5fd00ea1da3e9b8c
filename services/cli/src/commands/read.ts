import { oneLine } from '@countersign/client/inert';
import { inWords } from '@countersign/client/projects';
import type { CloudEvent } from '@countersign/contracts/event';
import { INSTALLATION } from '@countersign/contracts/default-project';
import { describeLandings } from '@countersign/contracts/landing';
import type { Input, Output } from '@countersign/contracts/operations';
import { type Command, Option } from 'commander';
import { call, withClient } from '../connection';
import { UsageError } from '../errors';
import { type OutputOptions, print, printText } from '../output';
import { reportAsMarkdown, reportAsText } from '../render/report';
import { renderTask, renderTasks } from '../render/task';
import { command, labelsOption, number } from './options';
import { inProject } from './project-option';

const DATA_SHOWN = 100;

async function list({ json, ...filter }: OutputOptions & Input<'list_tasks'>): Promise<void> {
  print({ json }, await call('list_tasks', filter), ({ tasks, next_cursor }) =>
    [renderTasks(tasks), ...(next_cursor ? [`There are more: add --cursor ${next_cursor}`] : [])].join('\n'),
  );
}

function stepLog(
  task_id: string,
  name: string | undefined,
  options: OutputOptions & { claim?: number },
): Promise<void> {
  return withClient(async (client) => {
    const { claims } = await client.call('get_task', { task_id });
    const steps = claims[(options.claim ?? claims.length) - 1]?.result?.steps.filter((step) => step.log_digest) ?? [];
    const step = name
      ? steps.find((each) => each.name === name)
      : (steps.find(({ status }) => status === 'failed') ?? steps[0]);
    if (!step?.log_digest)
      throw new UsageError(
        `That claim has no such output. Steps with output: ${steps.map((each) => each.name).join(', ') || 'none'}.`,
      );
    print(options, await client.call('get_artifact', { task_id, digest: step.log_digest }), ({ text }) =>
      text.trimEnd(),
    );
  });
}

function eventLine({ sequence, time, type, project, subject = '-', actor, data }: CloudEvent): string {
  const where = project === INSTALLATION ? '' : inWords(project);
  return oneLine(
    `${Number(sequence)}  ${time}  ${type}  ${subject}${where}  ${actor}  ${JSON.stringify(data).slice(0, DATA_SHOWN)}`,
  );
}

type EventOptions = OutputOptions & Pick<Input<'list_events'>, 'after' | 'type'> & { task?: string; follow?: boolean };

function events({ json, follow, task: task_id, type, after = 0 }: EventOptions): Promise<void> {
  const show = (event: CloudEvent): void => printText(json ? JSON.stringify(event) : eventLine(event));
  return withClient(async (client) => {
    const filter = { task_id, type, limit: 1000 };
    if (follow) for await (const event of client.events({ ...filter, after }, { retrySeconds: Infinity })) show(event);
    for (let page = { position: after } as Output<'list_events'>; page.events?.length !== 0;) {
      page = await client.call('list_events', { ...filter, after: page.position });
      page.events.forEach(show);
    }
  });
}

const renderRollup = ({ total, verified, by_status, by_landing }: Output<'get_rollup'>): string =>
  [
    `${verified} of ${total} verified${by_landing ? `: ${describeLandings(by_landing)}` : ''}`,
    ...Object.entries(by_status).map(([status, count]) => `  ${status}: ${count}`),
  ].join('\n');

export function addReadCommands(program: Command): void {
  command(program, 'show <task>', 'show a task’s contract, claims and verdicts')
    .option('--wait <seconds>', 'wait while the task is claimed', number)
    .option('--diff', 'also the claim’s change, with what the tests show of each line')
    .addOption(
      new Option('--claim <number>', 'the claim for --diff (default: the latest)')
        .argParser(number)
        .implies({ diff: true }),
    )
    .action(async (task_id: string, options: OutputOptions & { wait?: number; diff?: boolean; claim?: number }) =>
      options.diff
        ? (await import('../show-change')).showChange(task_id, options)
        : print(options, await call('get_task', { task_id, wait: options.wait }), renderTask),
    );

  inProject(command(program, 'list', 'list tasks, newest first'))
    .option('--status <status>', 'such as claimed, escalated or verified')
    .option('--landing <landing>', 'only verified work that is landed, unlanded or reverted')
    .option('--text <words>', 'only those whose title or id holds these words')
    .option('--commit <id>', 'only those that this commit was claimed for')
    .option('--ready', 'only tasks that are not started and wait on nothing')
    .addOption(labelsOption('only those with all of these'))
    .option('--assignee <actor>', 'only this worker’s')
    .option('--assigner <actor>', 'only this assigner’s')
    .option('--repository <name>', 'only in this repository')
    .option('--pool <name>', 'only in this pool')
    .option('--plan <name>', 'only of this plan')
    .option('--parent <task>', 'only this task’s children')
    .option('--limit <count>', 'default: 100', number)
    .option('--cursor <cursor>', 'go on from an earlier page', number)
    .action(list);

  command(program, 'log <task> [step]', 'print a step’s output (default: the first that failed)')
    .option('--claim <number>', 'default: the latest', number)
    .action(stepLog);

  command(program, 'lineage <task>', 'list the tasks that supersede each other').action(
    async (task_id: string, options: OutputOptions) =>
      print(options, await call('get_lineage', { task_id }), ({ tasks }) => renderTasks(tasks)),
  );

  inProject(command(program, 'rollup', 'count how much of a plan, or of a task’s children, is verified and has landed'))
    .option('--plan <name>', 'the plan')
    .option('--parent <task>', 'the parent task')
    .action(async ({ json, ...of }: OutputOptions & Input<'get_rollup'>) =>
      print({ json }, await call('get_rollup', of), renderRollup),
    );

  inProject(command(program, 'events', 'print the log, an event a line'))
    .option('--task <task>', 'only this task’s')
    .option('--type <type>', 'only this type, such as claim.rejected')
    .option('--after <position>', 'start after this position', number)
    .option('--follow', 'go on as events happen')
    .action(events);

  inProject(
    command(
      program,
      'report',
      'count the false completions that were caught, and where verification itself fell short',
    ),
  )
    .option('--days <number>', 'how far to look back (default: 30)', number)
    .addOption(new Option('--markdown', 'print Markdown').conflicts('json'))
    .action(async ({ days, markdown, json }: OutputOptions & { days?: number; markdown?: boolean }) =>
      print({ json }, await call('get_report', { days }), markdown ? reportAsMarkdown : reportAsText),
    );
}
