import type { Command } from 'commander';
import type { ClaimOptions } from '../claim';
import { command, number, repeated } from './options';

const EXIT_CODES = `
Exits with 0 when the task is verified, 1 when the claim is refused or rejected, 2 when nothing was claimed,
and 3 when the claim still waits for a verdict or an approval.`;

export function addClaimCommand(program: Command): void {
  command(program, 'claim <task>', 'claim that a task is done, and wait for the verdict')
    .requiredOption('-m, --summary <text>', 'what you did')
    .option('--commit <revision>', 'default: HEAD, which needs a clean working tree')
    .option('--evidence <kind=file>', 'attach a file, such as test=output.log (repeatable)', repeated)
    .option('--wait <seconds>', 'how long to wait for the verdict', number, 3600)
    .addHelpText('after', EXIT_CODES)
    .action(async (task: string, options: ClaimOptions) => (await import('../claim')).claim(task, options));
}
