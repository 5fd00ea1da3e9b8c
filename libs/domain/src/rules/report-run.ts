import { FORGE } from '@countersign/contracts/actor';
import type { RecordedResult } from '@countersign/contracts/claim';
import { contestedCriteria } from '@countersign/contracts/counter-test-outcomes';
import type { Output } from '@countersign/contracts/operations';
import type { Task } from '@countersign/contracts/task';
import { gapInCounterTests, hasEveryCounterTest, keepCounterTests } from '../counter-tests';
import type { Decision } from '../decision';
import { openRun } from '../dispatch';
import { escalate } from '../escalate';
import { closesOnArtifact, currentClaim, gapIn, pass, reject } from '../judgement';
import { mayUse } from '../pools';
import { hardSteps } from '../steps';
import { judgeCombination } from './check-commit';
import { finishRecheck } from './recheck';
import { deferClaim, excuseRecheck, isHeldForOldFailures } from './red-branch';
import { rememberFlakiness } from './repositories';

/** Rule 8. The pause before each further run; about two minutes in all, and then a manager hears of it. */
const RETRY_SECONDS = [1, 3, 9, 27, 81];
/** About six hours. What a forge announced is at the forge, so a fetch fails only for an outage, which nobody here can end. */
const OUTAGE_SECONDS = [...RETRY_SECONDS, ...Array<number>(72).fill(300)];
/** Nothing else would end the loop of an agent that never rebases, on a branch that keeps moving. */
const EXCUSED_CONFLICTS = 20;
/** Nor that of one that claims again and again on work that does not fit together. */
const BLOCKS = 10;

export interface Report {
  task_id: string;
  claim: number;
  run: number;
  result: RecordedResult;
}

export function reportRun(decision: Decision, { task_id, claim, run, result }: Report): Output<'report_run'> {
  const task = decision.findTask(task_id);
  const open = task && openRun(task);
  if (!task || open?.claim !== claim || open.run !== run || decision.caller.name !== `verifier:${task.pool}`)
    return { counted: false };
  // The run stays open, so the reconciler ends it as it does one that was still waiting.
  if (!mayUse(decision.registry, task.pool)) return { counted: false };

  const checked = withCheckedOutcome(task, result, open.recheck);
  if (open.recheck)
    return { counted: excuseRecheck(decision, task, open, checked) || finishRecheck(decision, task, run, checked) };
  rememberFlakiness(decision, task, result.flaky_on_base);
  const red = (checked.outcome !== 'passed' || isHeldForOldFailures(decision, task, checked)) && checked.red;
  if (red && deferClaim(decision, task, open, checked)) return { counted: true };
  if (red && checked.outcome === 'failed')
    retryLater(decision, task, {
      ...checked,
      reason: `The branch fails here, and passed when it was checked alone. ${red.detail}`,
    });
  else if (checked.outcome === 'inconclusive') retryLater(decision, task, checked);
  else {
    decision.emit('run.finished', task_id, { claim, run, result: checked });
    judge(decision, task, checked);
  }
  return { counted: true };
}

/** A worker's "passed" is believed only as far as its results bear it out. */
function withCheckedOutcome(task: Task, result: RecordedResult, recheck = false): RecordedResult {
  if (result.outcome !== 'passed') return result;
  const statuses = hardSteps(task).map(({ name }) => result.steps.find((step) => step.name === name)?.status);
  if (statuses.includes('failed') || result.findings.some(({ blocking }) => blocking))
    return { ...result, outcome: 'failed' };
  const lacking = statuses.some((status) => status !== 'passed')
    ? 'hard step'
    : !recheck && !hasEveryCounterTest(task, result) && 'counter-test';
  return lacking ? { ...result, outcome: 'inconclusive', reason: `The worker did not run every ${lacking}.` } : result;
}

/**
 * Others move the branch, so a conflict is no fault of the claim's, until its maker has been told of that very tip.
 * A push is never charged for one: it may have been made for any other reason.
 */
function isExcusedConflict(task: Task, { conflict, base, stacked }: RecordedResult): boolean {
  const earlier = task.claims.flatMap(({ result }) => (result?.conflict ? result : []));
  const isElsewhere = (result: RecordedResult): boolean =>
    result.base !== base || result.stacked?.tree !== stacked?.tree;
  const isNews = earlier.length < EXCUSED_CONFLICTS && earlier.every(isElsewhere);
  const { found, pull_request } = currentClaim(task);
  return conflict === true && (pull_request !== undefined || (isNews && found === undefined));
}

/** Either way the claim is void, and costs no strike. */
function block(decision: Decision, { id, claims }: Task, reason: string): void {
  const blocks = claims.filter(({ result }) => result?.blocked).length + 1;
  if (blocks % BLOCKS !== 0) return decision.emit('task.blocked', id, { reason });
  escalate(decision, id, 'inconclusive', `${blocks} claims could not be checked: ${reason}`);
}

function judge(decision: Decision, task: Task, result: RecordedResult): void {
  if (task.combines) return judgeCombination(decision, task, result);
  const by = decision.caller.name;
  if (result.outcome === 'failed' && result.blocked) return block(decision, task, gapIn({ ...result, steps: [] }));
  if (result.outcome === 'failed' && isExcusedConflict(task, result))
    return decision.emit('claim.conflicted', task.id, { claim: task.claims.length, detail: gapIn(result) });
  if (result.outcome === 'failed') return reject(decision, task.id, { by, notes: gapIn(result) });
  const gap = gapInCounterTests(result);
  if (gap) {
    keepCounterTests(decision, task.id, result);
    return reject(decision, task.id, { by, notes: gap, criteria: result.review?.criteria });
  }
  if (task.verify_by === 'steps') return pass(decision, task.id, { by });
  if (currentClaim(task).closes && closesOnArtifact(task)) return pass(decision, task.id, { by });
  const { criteria = [], notes } = result.review ?? {};
  const contested = contestedCriteria(result.counter_tests);
  const uncontested = criteria.filter((_, index) => !contested.includes(index + 1));
  if (uncontested.some(({ status }) => status === 'unmet')) return reject(decision, task.id, { by, notes, criteria });
  // A criterion that the reviewer agent could not check, or passed over, leaves the verdict to a person.
  const allMet =
    criteria.length === task.acceptance_criteria.length && uncontested.every(({ status }) => status === 'met');
  if (allMet) pass(decision, task.id, { by, notes, criteria });
  // A verdict with no criteria says that nobody checked the request.
  else if (task.review_optional) pass(decision, task.id, { by });
}

function retryLater(decision: Decision, task: Task, result: RecordedResult): void {
  const { worker, base, reason = 'The worker gave no reason.' } = result;
  const { number, run, pull_request, inconclusive_runs: earlier = 0 } = currentClaim(task);
  const isOutage = base === undefined && (pull_request !== undefined || task.assigner === FORGE);
  const pause = (isOutage ? OUTAGE_SECONDS : RETRY_SECONDS)[earlier];
  // A merge queue needs an answer, and a manager could do nothing for a combination.
  if (pause === undefined && task.combines) {
    decision.emit('run.finished', task.id, { claim: number, run, result });
    return judgeCombination(decision, task, result);
  }
  const retry_at = new Date(Date.parse(decision.now) + (pause ?? 0) * 1000).toISOString();
  decision.emit('run.inconclusive', task.id, { claim: number, run, worker, reason, retry_at });
  if (pause === undefined)
    escalate(decision, task.id, 'inconclusive', `The claim could not be checked in ${earlier + 1} runs: ${reason}`);
}
