import type { Parsed } from '@countersign/contracts/operations';
import { Problem } from '@countersign/contracts/problem';
import { isBlank } from '@countersign/contracts/blank';
import type { Task } from '@countersign/contracts/task';
import { type Decision, invalid } from '../decision';
import { provenanceDisclosures, unaccepted } from '../disclosures';
import { releaseWaiters } from '../edges';
import { OPEN, refuseSelfVerification, requireOverseer, requireRoom, requireStatus } from '../guards';
import { afterRejection, costsStrike, currentClaim, judged, pass, reject } from '../judgement';
import { isMakersTeammate, isOnlooker, mayJudge, needsOutsider } from '../standing';
import { needsRun } from '../steps';
import { setPrecedents } from './repositories';

const requireGap = (notes = ''): string =>
  isBlank(notes) ? invalid('/notes', 'a rejection must name the gap') : notes;

export function verify(decision: Decision, { task_id, verdict, notes, criteria, ...seen }: Parsed<'verify'>): Task {
  const task = decision.task(task_id);
  const { caller } = decision;
  refuseSelfVerification(decision, task);
  if (!mayJudge(task, caller))
    throw new Problem('E_FORBIDDEN', `${caller.name} lacks the verifier role, and did not assign ${task_id}.`);
  requireStatus(task, ['claimed'], 'give a verdict on');
  const claim = currentClaim(task, seen);
  applyTeamRule(decision, task);

  if (verdict === 'rejected') {
    reject(decision, task_id, { by: caller.name, notes: requireGap(notes), criteria });
    return decision.task(task_id);
  }
  if (needsRun(task) && claim.result?.outcome !== 'passed') {
    throw new Problem(
      'E_STEPS_NOT_PASSED',
      `The checks of ${task_id} have not run and passed. Nobody can override that; wait for the result.`,
    );
  }
  if (criteria?.some(({ status }) => status === 'unmet'))
    invalid('/verdict', 'cannot be verified while a criterion is unmet');
  pass(decision, task_id, { by: caller.name, notes, criteria });
  return decision.task(task_id);
}

function applyTeamRule(decision: Decision, task: Task): void {
  const { caller, registry } = decision;
  if (!needsOutsider(task) || !isMakersTeammate(registry, task, caller.name)) return;
  const detail = `${caller.name} is on a maker’s team, and ${task.id} is at the ${task.stage} stage.`;
  if (registry.policy.team_rule === 'enforce')
    throw new Problem('E_SAME_TEAM', `${detail} Ask a verifier from another team.`);
  decision.emit('rule.observed', task.id, { rule: 'team_rule', detail });
}

export function approve(decision: Decision, input: Parsed<'approve'>): Task {
  const { task_id, notes, stand, acknowledge = [] } = input;
  const task = decision.task(task_id);
  refuseSelfVerification(decision, task);
  requireOverseer(decision, task, 'approve it');
  requireStatus(task, ['awaiting_approval'], 'approve');
  const claim = currentClaim(task, input);
  if (input.claim === undefined && task.claims.some(({ replaced }) => replaced))
    invalid(
      '/claim',
      `is required, since a held claim on ${task_id} was replaced. Read the task, and name the claim that you read`,
    );

  if (input.decision === 'rejected') {
    if (stand) invalid('/stand', 'goes only with an approval');
    decision.emit('claim.declined', task_id, {
      ...judged(task),
      notes: requireGap(notes),
      strike: costsStrike(claim),
    });
    afterRejection(decision, task_id);
    return decision.task(task_id);
  }
  const missing = unaccepted(decision.registry, task, task.disclosures).filter(
    ({ code }) => !acknowledge.includes(code),
  );
  if (missing.length > 0) {
    const list = missing.map(({ code, detail }) => `${code} (${detail})`).join('; ');
    throw new Problem('E_DISCLOSURES_UNACKNOWLEDGED', `To approve ${task_id}, name these in acknowledge: ${list}`);
  }
  const acknowledged = [...new Set(acknowledge)].filter((code) =>
    task.disclosures.some((disclosure) => disclosure.code === code),
  );
  if (stand) setPrecedents(decision, task, stand);
  decision.emit('claim.approved', task_id, { ...judged(task), notes, acknowledged });
  releaseWaiters(decision, task_id);
  return decision.task(task_id);
}

export function recordCheck(decision: Decision, { task_id, ...check }: Parsed<'record_check'>): Task {
  const task = decision.task(task_id);
  requireStatus(task, OPEN, 'record a check on');
  requireRoom(task.checks, 'checks');
  const { caller, registry } = decision;
  const onlooker = isOnlooker(registry, task, caller) || undefined;
  decision.emit('check.recorded', task_id, { ...check, team: decision.teamOf(caller.name), onlooker });
  if (task.status === 'awaiting_approval') {
    for (const disclosure of provenanceDisclosures(decision.registry, decision.task(task_id))) {
      if (!task.disclosures.some(({ code }) => code === disclosure.code))
        decision.emit('disclosure.added', task_id, disclosure);
    }
  }
  return decision.task(task_id);
}

export function disputeRejection(decision: Decision, { task_id, claim, notes }: Parsed<'dispute_rejection'>): Task {
  const task = decision.task(task_id);
  refuseSelfVerification(decision, task);
  requireOverseer(decision, task, 'dispute a rejection');
  if (task.claims[claim - 1]?.status !== 'rejected') invalid('/claim', `${task_id} has no rejected claim ${claim}`);
  decision.emit('claim.disputed', task_id, { claim, notes });
  return decision.task(task_id);
}
