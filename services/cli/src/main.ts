#!/usr/bin/env node
import { Command } from 'commander';
import manifest from '../../../package.json' with { type: 'json' };
import { addAdminCommands } from './commands/administer';
import { addAgentCommands } from './commands/agents';
import { addAmendCommands } from './commands/amend';
import { addCreateCommands } from './commands/create';
import { addDeployCommands } from './commands/deploy';
import { addInboxCommands } from './commands/inbox';
import { addJudgeCommands } from './commands/judge';
import { addLocalCommands } from './commands/local';
import { addProveCommands } from './commands/prove';
import { addReadCommands } from './commands/read';
import { addReconcileCommand } from './commands/reconcile';
import { addRecordCommands } from './commands/record';
import { addScanCommand } from './commands/scan';
import { addWorkCommands } from './commands/work';
import { addWorkGateCommands } from './commands/work-gate';
import { NOT_DONE, reportError } from './errors';

const program = new Command('countersign')
  .description(manifest.description)
  .version(manifest.version)
  .showHelpAfterError('Run the command with --help to see its options.')
  .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : NOT_DONE));

const GROUPS = {
  'Run it:': [addLocalCommands, addDeployCommands],
  'Without a server:': [addProveCommands],
  'With a coding agent:': [addAgentCommands],
  'Set tasks:': [addCreateCommands, addAmendCommands],
  'Do them:': [addWorkCommands, addScanCommand, addWorkGateCommands],
  'Judge them:': [addJudgeCommands, addInboxCommands],
  'Read the record:': [addReadCommands, addRecordCommands],
  'Administer:': [addAdminCommands, addReconcileCommand],
};
for (const [heading, parts] of Object.entries(GROUPS)) {
  program.commandsGroup(heading);
  for (const addCommands of parts) addCommands(program);
}

// A reader such as `head` may close the pipe early.
process.stdout.on('error', () => process.exit());

try {
  await program.parseAsync();
} catch (error) {
  process.exitCode = reportError(error, process.argv.includes('--json'));
}
