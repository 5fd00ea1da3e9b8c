import { type ErrorCode, Problem } from '@countersign/contracts/problem';
import { type Context, Decision, type State } from './decision';
import { refuseToTouchCombination } from './guards';
import { closeOutdatedNotices } from './notices';
import { announceReady } from './queue';
import * as administer from './rules/administer';
import * as amend from './rules/amend';
import { applyPlan } from './rules/apply-plan';
import { checkCommit } from './rules/check-commit';
import { claimDone } from './rules/claim';
import { createTask } from './rules/create-task';
import { followPullRequest } from './pull-requests/follow';
import { closePullRequest } from './pull-requests/own-task';
import * as handOut from './rules/hand-out';
import { identifyActor } from './rules/identify';
import * as notify from './rules/notify';
import * as oversee from './rules/oversee';
import * as propose from './rules/propose';
import * as reconcile from './rules/reconcile';
import { reportBranch } from './rules/red-branch';
import { reportRun } from './rules/report-run';
import * as repositories from './rules/repositories';
import { adoptPools, savePool } from './rules/save-pool';
import * as tokens from './rules/tokens';
import * as judge from './rules/verify';
import * as work from './rules/work';

/** A service asks on the strength of what it saw earlier, and learns only whether anything came of it. */
const attempt =
  <Input>(rule: (decision: Decision, input: Input) => unknown) =>
  (decision: Decision, input: Input): { acted: boolean } => {
    rule(decision, input);
    return { acted: decision.events.length > 0 };
  };

/** A rule emits events and returns its answer. It refuses by throwing a `Problem`, or by returning one to keep its events. */
export const rules = {
  create_task: createTask,
  apply_plan: applyPlan,
  assign_task: work.assignTask,
  accept_task: work.acceptTask,
  start_task: work.startTask,
  block_task: work.blockTask,
  take_task: handOut.takeTask,
  release_task: handOut.releaseTask,
  propose_task: propose.proposeTask,
  accept_proposal: propose.acceptProposal,
  decline_proposal: propose.declineProposal,
  record_review: work.recordReview,
  add_steps: amend.addSteps,
  grant_waiver: amend.grantWaiver,
  move_base: amend.moveBase,
  drop_dependency: amend.dropDependency,
  stop_recheck: amend.stopRecheck,
  claim_done: claimDone,
  check_commit: checkCommit,
  report_run: reportRun,
  verify: judge.verify,
  approve: judge.approve,
  record_check: judge.recordCheck,
  dispute_rejection: judge.disputeRejection,
  cancel_task: oversee.cancelTask,
  resolve_escalation: oversee.resolveEscalation,

  restart_run: attempt(reconcile.restartRun),
  file_claim: attempt(reconcile.fileClaim),
  close_on_artifact: attempt(reconcile.closeOnArtifact),
  flag_evidence: attempt(reconcile.flagEvidence),
  mark_abandoned: attempt(reconcile.markAbandoned),
  lapse_lease: attempt(handOut.lapseLease),
  record_landing: attempt(reconcile.recordLanding),
  report_branch: attempt(reportBranch),
  start_recheck: attempt(reconcile.startRecheck),
  open_notice: attempt(notify.raiseNotice),
  route_notice: attempt(notify.routeNotice),
  record_delivery: attempt(notify.recordDelivery),
  close_notice: attempt(notify.closeNotice),
  acknowledge_notice: notify.acknowledgeNotice,
  follow_pull_request: followPullRequest,
  close_pull_request: attempt(closePullRequest),

  create_project: administer.createProject,
  save_pool: savePool,
  adopt_pools: adoptPools,
  update_project: administer.updateProject,
  create_actor: administer.createActor,
  update_actor: administer.updateActor,
  identify_actor: identifyActor,
  disable_actor: tokens.disableActor,
  enable_actor: tokens.enableActor,
  seat_admin: tokens.seatAdmin,
  issue_token: tokens.issueToken,
  exchange_token: tokens.exchangeToken,
  rotate_token: tokens.rotateToken,
  revoke_token: tokens.revokeToken,
  register_repository: repositories.registerRepository,
  update_repository: repositories.updateRepository,
  set_floor: repositories.setFloor,
  forget_in_repository: repositories.forgetInRepository,
  set_policy: administer.setPolicy,
  acknowledge_restore: administer.acknowledgeRestore,
};

export type RuleName = keyof typeof rules;
export type RuleInput<Name extends RuleName> = Parameters<(typeof rules)[Name]>[1];
export type Answer<Name extends RuleName> = Exclude<ReturnType<(typeof rules)[Name]>, Problem>;

export interface Command<Name extends RuleName = RuleName> {
  name: Name;
  input: RuleInput<Name>;
}

const DETAIL_LENGTH = 2000;
const FOR_COMBINATIONS: RuleName[] = ['report_run', 'restart_run', 'cancel_task'];
/** A worker that comes too late has done nothing wrong, so these are not recorded. */
const TOO_LATE: ErrorCode[] = ['E_TAKEN', 'E_RELEASED'];

/** Decides one command. A refusal is an answer like any other, and one about an existing task is recorded on it. */
export function decide<Name extends RuleName>(
  { name, input }: Command<Name>,
  state: State,
  context: Context,
): { decision: Decision; answer: Answer<Name> | Problem } {
  const { task_id, supersedes } = input as { task_id?: string; supersedes?: string };
  const id = task_id ?? supersedes;
  try {
    const decision = new Decision(state, context);
    if (task_id !== undefined && !FOR_COMBINATIONS.includes(name)) refuseToTouchCombination(decision.findTask(task_id));
    const answer = (rules[name] as (decision: Decision, input: unknown) => Answer<Name> | Problem)(decision, input);
    closeOutdatedNotices(decision);
    announceReady(decision, state);
    return { decision, answer };
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    const decision = new Decision(state, context);
    if (TOO_LATE.includes(error.code)) return { decision, answer: error };
    if (id !== undefined && decision.findTask(id)) {
      const detail = error.message.slice(0, DETAIL_LENGTH).toWellFormed();
      decision.emit('command.refused', id, { operation: name, code: error.code, detail });
    }
    return { decision, answer: error };
  }
}
