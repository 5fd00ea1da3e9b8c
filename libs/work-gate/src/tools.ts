import type { Output, Parsed } from '@countersign/contracts/operations';
import type { WorkGateTool } from '@countersign/contracts/operations/work-gate';
import type { Facts } from './facts';
import { createMcpInstallPlan } from './mcp/install-plan';
import { recommendMcpServers } from './mcp/recommend';
import { reviewMcpInstallPlan } from './mcp/review-install-plan';
import { reviewBuildPlan } from './reviews/build-plan';
import { reviewFilePlan } from './reviews/file-plan';
import { reviewFinalResponse } from './reviews/final-response';
import { grillMe } from './reviews/grill-me';
import { reviewImplementation } from './reviews/implementation';
import { createPreEditContract } from './reviews/pre-edit-contract';
import { reviewRepoStructure } from './reviews/repo-structure';
import { reviewSession } from './reviews/session';
import { auditRuns, sequenceReceipt } from './sequence-receipt';

export type ToolInput<Name extends WorkGateTool> = Omit<Parsed<Name>, 'task_id'>;

const tools: { [Name in WorkGateTool]: (input: ToolInput<Name>, facts: Facts) => Output<Name> } = {
  grill_me: grillMe,
  create_pre_edit_contract: createPreEditContract,
  review_build_plan: reviewBuildPlan,
  review_proposed_file_plan: reviewFilePlan,
  review_repo_structure: reviewRepoStructure,
  review_implementation_against_contract: reviewImplementation,
  review_agent_final_response: reviewFinalResponse,
  review_agent_session: reviewSession,
  create_work_gate_sequence_receipt: ({ records = [] }, { now }) => sequenceReceipt(records, now),
  audit_work_gate_completeness: ({ records = [] }, { now }) => auditRuns(records, now),
  recommend_mcp_servers: recommendMcpServers,
  create_mcp_install_plan: createMcpInstallPlan,
  review_mcp_install_plan: reviewMcpInstallPlan,
};

export const runTool = <Name extends WorkGateTool>(name: Name, input: ToolInput<Name>, facts: Facts): Output<Name> =>
  tools[name](input, facts);
