import { ACTORS, type Operations } from '../operation';
import { Slug } from '../scalars';
import { FinalResponse, Implementation, Session } from '../work-gate/after-editing';
import { Brief, BuildPlan, FilePlan, PreEditContract, RepoStructure } from '../work-gate/before-editing';
import { InstallPlanGiven, McpNeeds, McpRecommendation, McpSelection, PlannedInstall } from '../work-gate/mcp-install';
import { Assessment, ReviewReport } from '../work-gate/report';
import { CompletenessAudit, SelfReported, SequenceReceipt } from '../work-gate/sequence';

const onTask = {
  task_id: Slug.optional().describe('Review against this task’s own facts, and record the result on it.'),
};
const ofTask = { task_id: Slug.optional().describe('Read this task’s recorded reviews.') };

const review = { kind: 'command', scope: 'task', roles: ACTORS, output: ReviewReport } as const;
const query = { kind: 'query', scope: 'task', roles: ACTORS } as const;

export const workGateOperations = {
  grill_me: {
    ...review,
    summary:
      'Work gate 1 of 8. Find what a brief leaves open before any work starts, and get the next question to ask.',
    route: 'POST /v1/work-gate/brief',
    input: Brief.extend(onTask),
  },
  create_pre_edit_contract: {
    ...review,
    summary: 'Work gate 2 of 8. Before editing, fix what will change, where, and which checks will show it.',
    route: 'POST /v1/work-gate/contract',
    input: PreEditContract.extend(onTask),
  },
  review_build_plan: {
    ...review,
    summary: 'Work gate 3 of 8. Check that the work is cut into bounded slices, each with a real check.',
    route: 'POST /v1/work-gate/build-plan',
    input: BuildPlan.extend(onTask),
  },
  review_proposed_file_plan: {
    ...review,
    summary: 'Work gate 4 of 8. Check the files that you plan to write for monoliths and crossed boundaries.',
    route: 'POST /v1/work-gate/file-plan',
    input: FilePlan.extend(onTask),
  },
  review_repo_structure: {
    ...review,
    summary: 'Work gate 5 of 8. Check summaries of a repository’s files for size, boundaries and mixed concerns.',
    route: 'POST /v1/work-gate/structure',
    input: RepoStructure.extend(onTask),
  },
  review_implementation_against_contract: {
    ...review,
    summary: 'Work gate 6 of 8. After editing, hold the changed files and check results against the pre-edit contract.',
    route: 'POST /v1/work-gate/implementation',
    input: Implementation.extend(onTask),
  },
  review_agent_final_response: {
    ...review,
    summary:
      'Work gate 7 of 8. Before sending your last message, check that it is complete and agrees with the record.',
    route: 'POST /v1/work-gate/response',
    input: FinalResponse.extend(onTask),
  },
  review_agent_session: {
    ...review,
    summary: 'Work gate 8 of 8. Review intent, contract, changes, checks, memory and final response in one report.',
    route: 'POST /v1/work-gate/session',
    input: Session.extend(onTask),
  },
  create_work_gate_sequence_receipt: {
    ...query,
    summary: 'List how each of the eight reviews ended. A task’s receipt comes from the log and is signed.',
    route: 'POST /v1/work-gate/receipt',
    input: SelfReported.extend(ofTask),
    output: SequenceReceipt,
  },
  audit_work_gate_completeness: {
    ...query,
    summary: 'Say whether the eight reviews are complete, partial, missing, stale or out of order, and which is next.',
    route: 'POST /v1/work-gate/audit',
    input: SelfReported.extend(ofTask),
    output: CompletenessAudit,
  },
  recommend_mcp_servers: {
    ...query,
    summary: 'Pick MCP servers for a project from a small catalogue, or ask which provider is meant.',
    route: 'POST /v1/work-gate/mcp-servers',
    input: McpNeeds,
    output: McpRecommendation,
  },
  create_mcp_install_plan: {
    ...query,
    summary: 'Show the configuration that would install MCP servers from the catalogue. It writes nothing.',
    route: 'POST /v1/work-gate/mcp-plan',
    input: McpSelection,
    output: PlannedInstall,
  },
  review_mcp_install_plan: {
    ...query,
    summary: 'Check the configuration that will be written: known servers, pinned versions, no secrets, no shell.',
    route: 'POST /v1/work-gate/mcp-review',
    input: InstallPlanGiven,
    output: Assessment,
  },
} as const satisfies Operations;

export type WorkGateTool = keyof typeof workGateOperations;
