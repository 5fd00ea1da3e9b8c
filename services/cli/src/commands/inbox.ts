import type { Input, Output } from '@countersign/contracts/operations';
import { Argument, type Command } from 'commander';
import { call } from '../connection';
import { type OutputOptions, print, table } from '../output';
import { command, number } from './options';
import { inProject } from './project-option';

type Resolution = Input<'resolve_escalation'>;
type InboxOptions = OutputOptions & Pick<Input<'get_inbox'>, 'all' | 'limit' | 'cursor'> & { task?: string };
type ResolveOptions = OutputOptions & Pick<Resolution, 'guidance' | 'assignee'> & { notice?: string };

const OTHERS = '\nWith --all, notices that went to someone else show too.';

function renderDeliveries({ deliveries, next_cursor }: Output<'list_failed_deliveries'>): string {
  const rows = deliveries.map(({ time, webhook, notice_id, task_id, attempt, answered, error }) => [
    time,
    webhook,
    notice_id,
    task_id,
    attempt,
    answered ? 'yes' : 'no',
    error,
  ]);
  const heading = ['TIME', 'WEBHOOK', 'NOTICE', 'TASK', 'ATTEMPTS', 'ANSWERED', 'ERROR'];
  return table(heading, rows, 'No delivery has failed.') + (next_cursor ? `\nFor more: --cursor ${next_cursor}` : '');
}

export function addInboxCommands(program: Command): void {
  inProject(command(program, 'inbox', 'show what waits for you: escalations and other notices, approvals and reviews'))
    .argument('[notice]', 'show only this notice')
    .option('--all', 'also the notices that you could act on, and that went to someone else')
    .option('--task <task>', 'only what you can act on about this task')
    .option('--limit <number>', 'the most items of each sort (default: 50)', number)
    .option('--cursor <cursor>', 'go on from an earlier page')
    .action(async (notice_id: string | undefined, { json, task: task_id, ...filter }: InboxOptions) => {
      const [{ describeInbox }, { commandFor }] = await Promise.all([
        import('@countersign/client/describe-inbox'),
        import('../render/inbox-commands'),
      ]);
      const isOwnFirstPage = !(filter.all ?? filter.cursor ?? notice_id ?? task_id);
      const found = await call('get_inbox', { ...filter, notice_id, task_id });
      const changes = json ? undefined : await (await import('../show-change')).changesIn(found);
      print(
        { json },
        found,
        (inbox) =>
          describeInbox(inbox, commandFor, changes) +
          (inbox.next_cursor ? `\n\nThere are more: add --cursor ${inbox.next_cursor}` : '') +
          (isOwnFirstPage && inbox.notices.length === 0 ? OTHERS : ''),
      );
    });

  command(program, 'resolve <task>', 'resume or reassign an escalated task, with three more attempts, or cancel it')
    .addArgument(new Argument('<action>').choices(['resume', 'reassign', 'cancel']))
    .option('--guidance <text>', 'what to do differently, or why you cancel; required to resume')
    .option('--assignee <name>', 'who takes over; required to reassign')
    .option('--notice <id>', 'only if this is still the notice of the open escalation')
    .action(async (task_id: string, action: Resolution['action'], { json, notice, ...rest }: ResolveOptions) =>
      print({ json }, await call('resolve_escalation', { ...rest, task_id, action, notice_id: notice }), (task) =>
        task.status === 'cancelled'
          ? `${task.id} is cancelled.`
          : `${task.id} goes on${task.assignee ? ` with ${task.assignee}` : ''}, and escalates again at strike ${task.strike_limit}.`,
      ),
    );

  command(
    program,
    'acknowledge <notice>',
    'say that you have seen a notice, so that it climbs to no further manager',
  ).action(async (notice_id: string, options: OutputOptions) =>
    print(
      options,
      await call('acknowledge_notice', { notice_id }),
      ({ id, acknowledged, closed_at }) =>
        `${acknowledged?.by} acknowledged ${id}. ${closed_at ? 'It is closed.' : 'It stays in the inbox for as long as its cause.'}`,
    ),
  );

  command(program, 'deliveries', 'list the webhook deliveries whose latest attempt failed (for admins)')
    .option('--limit <number>', 'the most notices (default: 100)', number)
    .option('--cursor <number>', 'go on from an earlier page', number)
    .action(async ({ json, ...page }: OutputOptions & Input<'list_failed_deliveries'>) =>
      print({ json }, await call('list_failed_deliveries', page), renderDeliveries),
    );
}
