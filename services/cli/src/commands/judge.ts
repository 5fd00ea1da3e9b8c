import { describeOutcome } from '@countersign/client/describe';
import { Argument, type Command, Option } from 'commander';
import { acceptedPath, type AllowanceOptions, allowancesIn } from './allowance-options';
import { change, type Fields } from './change-task';
import { command, commaSeparated, number, repeated } from './options';

type ApproveOptions = Fields<'approve', 'decision'> & AllowanceOptions & { reject?: boolean };

function approve(task_id: string, { reject, knownFailure, source, accept, ...options }: ApproveOptions): Promise<void> {
  const stand = allowancesIn({ knownFailure, source, accept });
  return change('approve', { task_id, decision: reject ? 'rejected' : 'approved', stand, ...options }, (task) =>
    [
      describeOutcome(task),
      ...(stand ? [`It stands for later claims too. See: countersign repo show ${task.repository?.name}`] : []),
    ].join('\n'),
  );
}

export function addJudgeCommands(program: Command): void {
  const whichClaim = (): Option =>
    new Option('--claim <number>', 'only if this is still the open claim').argParser(number);
  const whichRun = (): Option =>
    new Option('--run <number>', 'only if this is still the latest check of the claim').argParser(number);

  command(program, 'verify <task>', 'give the verdict on someone else’s claim')
    .addArgument(new Argument('<verdict>').choices(['verified', 'rejected']))
    .option('-m, --notes <text>', 'what you checked; a rejection must name the gap')
    .addOption(whichClaim())
    .addOption(whichRun())
    .action((task_id: string, verdict: 'verified' | 'rejected', options: Fields<'verify', 'verdict'>) =>
      change('verify', { task_id, verdict, ...options }, describeOutcome),
    );
  command(program, 'approve <task>', 'approve a passing claim by acknowledging its disclosures')
    .option('--acknowledge <codes>', 'each disclosure’s code, separated by commas', commaSeparated)
    .option('--reject', 'reject it instead, with a strike')
    .option('-m, --notes <text>', 'required with --reject')
    .addOption(whichClaim())
    .addOption(whichRun())
    .option('--known-failure <test>', 'admins: let this test go on failing in later claims (repeatable)', repeated)
    .option('--source <glob>', 'admins: take these files for the product from now on (repeatable)', repeated)
    .option('--accept <code=path>', 'admins: hold no later claim for this disclosure there (repeatable)', acceptedPath)
    .action(approve);
  command(program, 'dispute <task>', 'mark a rejection as wrong, for the report')
    .requiredOption('--claim <number>', 'the rejected claim', number)
    .requiredOption('-m, --notes <text>', 'why it was wrong')
    .action((task_id: string, options: Fields<'dispute_rejection'>) =>
      change('dispute_rejection', { task_id, ...options }, () => 'Recorded.'),
    );
}
