import { oneLine } from '@countersign/client/inert';
import type { Output } from '@countersign/contracts/operations';
import type { Command } from 'commander';
import { call } from '../connection';
import { type OutputOptions, print, table } from '../output';
import { command } from './options';

const WORDING: Record<string, string> = {
  restart_run: 'run again',
  file_claim: 'claim',
  close_on_artifact: 'claim or close',
  flag_evidence: 'flag',
  mark_abandoned: 'block',
  record_landing: 'record',
  start_recheck: 'recheck',
};

function render({ total, actions, skipped }: Output<'reconcile'>, dryRun = false): string {
  const rows = actions.map(({ task_id, operation, reason }) => [task_id, WORDING[operation] ?? operation, reason]);
  return [
    table(['TASK', dryRun ? 'WOULD' : 'DID', 'WHY'], rows, 'Nothing to do.'),
    ...(total > actions.length ? [`… and ${total - actions.length} more.`] : []),
    ...skipped.map((reason) => `Skipped: ${oneLine(reason)}`),
    ...(dryRun && total > 0
      ? ['This run changed nothing. The reconciler’s own loops will act on these in their time.']
      : []),
  ].join('\n');
}

export function addReconcileCommand(program: Command): void {
  command(program, 'reconcile', 'hold the board against queues, repositories, files and heartbeats now (admin)')
    .option('--dry-run', 'say what would be done, and do nothing')
    .action(async (options: OutputOptions & { dryRun?: boolean }) => {
      const report = await call('reconcile', { dry_run: options.dryRun }, { timeoutSeconds: 600 });
      print(options, report, () => render(report, options.dryRun));
    });
}
