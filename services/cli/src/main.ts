#!/usr/bin/env node
import { Command } from 'commander';
import manifest from '../../../package.json' with { type: 'json' };
import { addAgentCommands } from './commands/agents';
import { addInboxCommands } from './commands/inbox';
import { addInspectorCommand } from './commands/inspector';
import { addLocalCommands } from './commands/local';
import { addReconcileCommand } from './commands/reconcile';
import { addRecordCommands } from './commands/record';
import { addScanCommand } from './commands/scan';
import { addWorkGateCommands } from './commands/work-gate';
import { NOT_DONE, reportError } from './errors';

const program = new Command('countersign')
  .description(manifest.description)
  .version(manifest.version)
  .showHelpAfterError('Run the command with --help to see its options.')
  .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : NOT_DONE));

addLocalCommands(program);
addInboxCommands(program);
addAgentCommands(program);
addScanCommand(program);
addWorkGateCommands(program);
addRecordCommands(program);
addReconcileCommand(program);
addInspectorCommand(program);

// A reader such as `head` may close the pipe early.
process.stdout.on('error', () => process.exit());

try {
  await program.parseAsync();
} catch (error) {
  process.exitCode = reportError(error, process.argv.includes('--json'));
}
