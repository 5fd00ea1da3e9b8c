import type { Claim } from '@countersign/contracts/claim';
import type { Step } from '@countersign/contracts/step';
import type { Task } from '@countersign/contracts/task';
import type { Evidence } from '@countersign/contracts/work-gate/after-editing';
import type { ClaimFacts, Facts } from './facts';
import { gateRunsOf } from './gate-runs';

type VisibleStep = Step & { name: string };

const visibleSteps = ({ verification_steps }: Pick<Task, 'verification_steps'>): VisibleStep[] =>
  verification_steps.flatMap((step) => ('command' in step && !step.hidden ? step : []));

/**
 * A commit fixes the outcome of a step that runs in its checkout. Any other step looks at a world that the maker can
 * mend without a new commit, so its result stops counting once the maker has a receipt from after the verdict.
 */
function claimFacts(claim: Claim, steps: VisibleStep[], { receipts = [] }: Evidence): ClaimFacts {
  const judgedAt = Date.parse(claim.verdict?.time ?? '');
  const workedOnSince = receipts.some(({ recorded_at = '' }) => Date.parse(recorded_at) > judgedAt);
  const results = steps.flatMap(({ name, command, type, checkout, soft }) => {
    const status = claim.result?.steps.find((result) => result.name === name && !result.hidden)?.status;
    const fixedByCommit = claim.commit !== undefined && type !== 'http' && checkout !== false;
    if (soft || status === undefined || status === 'not_run' || (workedOnSince && !fixedByCommit)) return [];
    return { command, status };
  });
  return { changed_files: claim.result?.changed_files, results };
}

type KnownTask = Pick<
  Task,
  'repository' | 'acceptance_criteria' | 'scope' | 'verification_steps' | 'gate_runs' | 'assignee' | 'claims'
>;

/** What a review may know of a task: nothing of a hidden step, and only the claim of the commit under review. */
export function factsOfTask(task: KnownTask, given: Evidence, now: string): Facts {
  const steps = visibleSteps(task);
  const claim = task.claims.findLast(({ commit }) => given.commit === undefined || commit === given.commit);
  return {
    now,
    claimed_commit: claim?.commit,
    task: {
      has_repository: task.repository !== undefined,
      acceptance_criteria: task.acceptance_criteria,
      scope: task.scope,
      step_commands: steps.map(({ command }) => command),
      contract: gateRunsOf(task).findLast(({ review }) => review === 'create_pre_edit_contract')?.contract,
      claim: claim && claimFacts(claim, steps, given),
    },
  };
}
