// Inputs with which each of the eight reviews passes on a task.
import { contract, message } from '@countersign/work-gate/testing/examples';

export const passed = (fields = {}) => [
  { command: 'npm test', status: 'passed', source: 'local', recorded_at: new Date().toISOString(), ...fields },
];
export const path = 'src/invoices/page.ts';
const work = () => ({ changed_files: [path], receipts: passed() });
const slice = {
  goal: contract.intent,
  inputs: 'none',
  outputs: path,
  allowed_directories: 'src/invoices',
  forbidden_files: 'none',
  checks: 'npm test',
  stop_condition: 'The test passes',
};
export const inputs = {
  grill_me: { kind: 'change', idea: contract.intent, verification: 'npm test' },
  create_pre_edit_contract: contract,
  review_build_plan: { slices: [slice] },
  review_proposed_file_plan: { files: [{ path, purpose: 'Paging', responsibilities: 'Count rows' }] },
  review_repo_structure: { files: [{ path, lines: 40 }] },
  review_implementation_against_contract: work(),
  review_agent_final_response: { message, receipts: passed() },
  review_agent_session: { ...work(), intent: contract.intent, final_response: message },
};
