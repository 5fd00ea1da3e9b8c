import type { WorkGateTool } from '@countersign/contracts/operations/work-gate';

export type GateCommand = [name: string, tool: WorkGateTool, description: string];

export const REVIEWS: GateCommand[] = [
  ['brief', 'grill_me', 'find what a brief leaves open'],
  ['contract', 'create_pre_edit_contract', 'fix what will change, where, and which checks will show it'],
  ['build-plan', 'review_build_plan', 'review the slices of a build plan'],
  ['file-plan', 'review_proposed_file_plan', 'review the files that will be written'],
  ['structure', 'review_repo_structure', 'review the size and boundaries of a repository’s files'],
  ['implementation', 'review_implementation_against_contract', 'hold changes and checks against the contract'],
  ['response', 'review_agent_final_response', 'review an agent’s last message'],
  ['session', 'review_agent_session', 'review a whole session in one report'],
];

export const SEQUENCE: GateCommand[] = [
  ['audit', 'audit_work_gate_completeness', 'say whether the eight reviews are complete'],
  ['receipt', 'create_work_gate_sequence_receipt', 'list how each review ended; signed for a task'],
];

export const INSTALL: GateCommand[] = [
  ['mcp-servers', 'recommend_mcp_servers', 'pick MCP servers for a brief'],
  ['mcp-plan', 'create_mcp_install_plan', 'show the configuration that would install them'],
  ['mcp-review', 'review_mcp_install_plan', 'check that configuration before it is written'],
];
