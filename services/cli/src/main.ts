#!/usr/bin/env node
import { Command } from 'commander';
import manifest from '../../../package.json' with { type: 'json' };
import { addAdminCommands } from './commands/administer';
import { addAgentCommands } from './commands/agents';
import { addClaimCommand } from './commands/claim';
import { addCreateCommands } from './commands/create';
import { addDemoCommand } from './commands/demo';
import { addDeployCommands } from './commands/deploy';
import { addInboxCommands } from './commands/inbox';
import { addInspectorCommand } from './commands/inspector';
import { addLocalCommands } from './commands/local';
import { addReadCommands } from './commands/read';
import { addReconcileCommand } from './commands/reconcile';
import { addRecordCommands } from './commands/record';
import { addScanCommand } from './commands/scan';
import { addAmendCommands, addJudgeCommands, addWorkCommands } from './commands/steer';
import { addWorkGateCommands } from './commands/work-gate';
import { NOT_DONE, reportError } from './errors';

const program = new Command('countersign')
  .description(manifest.description)
  .version(manifest.version)
  .showHelpAfterError('Run the command with --help to see its options.')
  .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : NOT_DONE));

program.commandsGroup('Run it:');
addLocalCommands(program);
addDeployCommands(program);
addDemoCommand(program);
addInspectorCommand(program);
program.commandsGroup('With a coding agent:');
addAgentCommands(program);
program.commandsGroup('Set tasks:');
addCreateCommands(program);
addAmendCommands(program);
program.commandsGroup('Do them:');
addClaimCommand(program);
addWorkCommands(program);
addScanCommand(program);
addWorkGateCommands(program);
program.commandsGroup('Judge them:');
addJudgeCommands(program);
addInboxCommands(program);
program.commandsGroup('Read the record:');
addReadCommands(program);
addRecordCommands(program);
program.commandsGroup('Administer:');
addAdminCommands(program);
addReconcileCommand(program);

// A reader such as `head` may close the pipe early.
process.stdout.on('error', () => process.exit());

try {
  await program.parseAsync();
} catch (error) {
  process.exitCode = reportError(error, process.argv.includes('--json'));
}
