import type { Command } from 'commander';
import { type GateCommand, INSTALL, REVIEWS, SEQUENCE } from '../gate/command-names';
import type { GateOptions } from '../gate/run-gate';
import { command } from './options';

export function addWorkGateCommands(program: Command): void {
  const gate = program
    .command('gate')
    .description('review work before and after editing; needs a server only with --task');

  const add = ([name, tool, description]: GateCommand): Command =>
    command(gate, name, description)
      .argument('[file]', 'YAML or JSON (default: standard input)')
      .option('--fields', 'list the fields of the input, and stop')
      .action(async (file: string | undefined, options: GateOptions) =>
        (await import('../gate/run-gate')).runGate(tool, file, options),
      );

  for (const review of REVIEWS) {
    const added = add(review).option('--task <id>', 'use this task’s facts, and record the result on it');
    if (review[0] === 'structure') added.option('--repo <dir>', 'summarise the files of this checkout');
  }
  for (const reading of SEQUENCE) add(reading).option('--task <id>', 'read this task’s recorded reviews');
  gate
    .command('check-receipt')
    .description('check offline that a receipt is signed, unaltered and complete')
    .argument('[file]', 'what `gate receipt --task ID --json` printed', '-')
    .requiredOption('--key <public_key>', 'the server’s key, from a receipt that you fetched yourself')
    .action(async (file: string, { key }: { key: string }) =>
      (await import('../gate/check-receipt')).checkReceipt(file, key),
    );
  INSTALL.forEach(add);
}
