// A red branch is one notice, and costs no task a strike, an approval or a successor.
import type { RecordedResult } from '@countersign/contracts/claim';
import type { Parsed } from '@countersign/contracts/operations';
import type { BranchName, Redness } from '@countersign/contracts/red-branch';
import type { Task } from '@countersign/contracts/task';
import { type BranchState, keyOfBranch } from '../branches';
import type { Decision } from '../decision';
import { unaccepted } from '../disclosures';
import type { OpenRun } from '../dispatch';
import { currentClaim, gapIn } from '../judgement';
import { openNotice } from '../notices';
import { poolForBranch } from '../pools';

const stateOf = ({ registry }: Decision, name: BranchName): BranchState | undefined =>
  registry.branches.get(keyOfBranch(name));

function branchOf({ repository, landed }: Task): BranchName | undefined {
  const branch = landed?.branch ?? repository?.follow;
  return repository && branch !== undefined ? { repository: repository.name, branch } : undefined;
}

function recordRed(decision: Decision, name: BranchName, pool: string, red: Redness): void {
  const state = stateOf(decision, name);
  if (state?.red) return;
  const detail = `${name.branch} of ${name.repository} fails the repository’s steps at ${red.commit}. ${red.detail}`;
  const notice_id = openNotice(
    decision,
    { kind: 'red_branch', ...name, detail },
    `${keyOfBranch(name)} ${state?.position}`,
  );
  decision.emit('branch.failed', undefined, { ...name, ...red, notice_id, pool });
}

/** A run that began before the branch was found green may have seen a tip that is long gone. */
function isOutdated(state: BranchState | undefined, { started_at }: OpenRun): boolean {
  return !state?.red && state?.mended !== undefined && started_at < state.mended.time;
}

/** A contract may accept what fails on the base too. */
export const isHeldForOldFailures = ({ registry }: Decision, task: Task, { disclosures }: RecordedResult): boolean =>
  unaccepted(registry, task, disclosures).some(({ code }) => code === 'old_failures');

/**
 * Keeps a claim back without a verdict, and answers whether it did. It does not when the claim has waited for this very
 * tip and the branch's own check found that green, since the two would take turns for ever.
 */
export function deferClaim(decision: Decision, task: Task, open: OpenRun, result: RecordedResult): boolean {
  const [name, { red }] = [branchOf(task), result];
  if (!name || !red) return false;
  const state = stateOf(decision, name);
  const { claim, run } = open;
  if (isOutdated(state, open)) {
    decision.emit('run.started', task.id, { claim, run: run + 1, cause: 'branch' });
    return true;
  }
  const { mended } = state ?? {};
  if (!state?.red && mended?.commit === red.commit && currentClaim(task).submitted_at < mended.time) return false;
  recordRed(decision, name, task.pool, red);
  const output = result.outcome === 'passed' ? 'Nothing fails that passes on the branch.' : gapIn(result);
  decision.emit('run.deferred', task.id, { claim, run, branch: name.branch, ...red, output });
  return true;
}

/** Nothing says which of the tasks on a red branch has regressed, if any has. The next recheck on a green one does. */
export function excuseRecheck(decision: Decision, task: Task, open: OpenRun, { red }: RecordedResult): boolean {
  const name = branchOf(task);
  if (!name || !red) return false;
  if (!isOutdated(stateOf(decision, name), open)) recordRed(decision, name, task.pool, red);
  decision.emit('recheck.finished', task.id, { run: open.run, outcome: 'inconclusive' });
  return true;
}

export function reportBranch(decision: Decision, input: Parsed<'report_branch'>): void {
  const { notice_id, commit, detail, ...name } = input;
  const { red, isResettled } = stateOf(decision, name) ?? {};
  if (red?.notice_id !== notice_id || decision.caller.name !== `verifier:${poolForBranch(decision.registry, red)}`)
    return;
  if (commit !== undefined && detail !== undefined) {
    // A claim that waits may be all that the branch now lacks.
    if ((commit !== red.commit || isResettled) && detail !== red.detail)
      decision.emit('branch.failed', undefined, { ...red, commit, detail });
    return;
  }
  decision.emit('branch.mended', undefined, { ...name, commit });
  if (!decision.notice(notice_id).closed_at) decision.emit('notice.closed', undefined, { notice_id });
}
