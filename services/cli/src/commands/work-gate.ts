import type { WorkGateTool } from '@countersign/contracts/operations/work-gate';
import type { Command } from 'commander';
import type { GateOptions } from '../gate/run-gate';
import { command } from './options';

const REVIEWS: [name: string, tool: WorkGateTool, description: string][] = [
  ['brief', 'grill_me', 'find what a brief leaves open'],
  ['contract', 'create_pre_edit_contract', 'fix what will change, where, and which checks will show it'],
  ['build-plan', 'review_build_plan', 'review the slices of a build plan'],
  ['file-plan', 'review_proposed_file_plan', 'review the files that will be written'],
  ['structure', 'review_repo_structure', 'review the size and boundaries of a repository’s files'],
  ['implementation', 'review_implementation_against_contract', 'hold changes and checks against the contract'],
  ['response', 'review_agent_final_response', 'review an agent’s last message'],
  ['session', 'review_agent_session', 'review a whole session in one report'],
];
const SEQUENCE: typeof REVIEWS = [
  ['audit', 'audit_work_gate_completeness', 'say whether the eight reviews are complete'],
  ['receipt', 'create_work_gate_sequence_receipt', 'list how each review ended; signed for a task'],
];
const INSTALL: typeof REVIEWS = [
  ['mcp-servers', 'recommend_mcp_servers', 'pick MCP servers for a brief'],
  ['mcp-plan', 'create_mcp_install_plan', 'show the configuration that would install them'],
  ['mcp-review', 'review_mcp_install_plan', 'check that configuration before it is written'],
];

export function addWorkGateCommands(program: Command): void {
  const gate = program
    .command('gate')
    .description('review work before and after editing; needs a server only with --task');

  const add = ([name, tool, description]: (typeof REVIEWS)[number]): Command =>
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
