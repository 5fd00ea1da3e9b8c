import type { Command } from 'commander';
import { call } from '../connection';
import { type OutputOptions, print } from '../output';

export function addInspectorCommand(program: Command): void {
  program
    .command('open')
    .summary('print a link that signs you in to the inspector')
    .description('Print a link that signs one browser in to the inspector as you. It works once, within 15 minutes.')
    .option('--json', 'print {url, expires_at}')
    .action(async (options: OutputOptions) => print(options, await call('create_sign_in_link', {}), ({ url }) => url));
}
