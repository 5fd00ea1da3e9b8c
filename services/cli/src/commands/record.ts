import type { Command } from 'commander';
import { call } from '../connection';
import { REFUSED } from '../errors';
import { type OutputOptions, print } from '../output';

export function addRecordCommands(program: Command): void {
  program
    .command('audit')
    .description('check the record')
    .command('verify')
    .description('check the whole log, and exit 1 if it was tampered with')
    .option('--json', 'print JSON')
    .action(async (options: OutputOptions) => {
      const audit = await call('verify_audit', {}, { timeoutSeconds: 3600 });
      print(options, audit, ({ checked, fault }) =>
        fault ? `BROKEN at ${fault.position}. ${fault.detail}` : `The record is sound: ${checked} events checked.`,
      );
      if (!audit.ok) process.exitCode = REFUSED;
    });
}
