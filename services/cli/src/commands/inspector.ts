import type { Command } from 'commander';
import { call } from '../connection';
import { type OutputOptions, print } from '../output';
import { command } from './options';

export function addInspectorCommand(program: Command): void {
  command(program, 'open', 'print a link that signs you in to the inspector, once, within 15 minutes').action(
    async (options: OutputOptions) => print(options, await call('create_sign_in_link', {}), ({ url }) => url),
  );
}
