#!/usr/bin/env node
import { Command } from 'commander';
import manifest from '../../../package.json' with { type: 'json' };
import { addLocalCommands } from './commands/local';
import { addScanCommand } from './commands/scan';
import { addWorkGateCommands } from './commands/work-gate';

const program = new Command('countersign')
  .description(manifest.description)
  .version(manifest.version)
  .showHelpAfterError('Run the command with --help to see its options.');

addLocalCommands(program);
addScanCommand(program);
addWorkGateCommands(program);

await program.parseAsync();
