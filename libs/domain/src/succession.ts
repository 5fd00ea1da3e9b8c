import { isDeepStrictEqual } from 'node:util';
import { Contract } from '@countersign/contracts/contract';
import { limits } from '@countersign/contracts/limits';
import { Problem } from '@countersign/contracts/problem';
import type { Task } from '@countersign/contracts/task';
import { inheritCounterTests } from './counter-tests';
import { type Decision, invalid } from './decision';
import { STRIKES } from './judgement';
import { isAmong } from './same-steps';
import type { NewStep } from './steps';

// Rule 6: what a task takes over from the one that it supersedes.

type Origin = Pick<Task, 'assigner' | 'assignee' | 'plan' | 'waivers' | 'checks'>;

export function supersedable(decision: Decision, id: string): Task {
  const task = decision.findTask(id) ?? invalid('/supersedes', `there is no task ${id}`);
  if (task.superseded_by) throw new Problem('E_INVALID_STATE', `${task.superseded_by} supersedes ${id} already.`);
  if (task.status === 'rejected' || task.status === 'cancelled') return task;
  throw new Problem('E_INVALID_STATE', `${id} is ${task.status}. Only a rejected or cancelled task can be superseded.`);
}

/** A maker may restate terms of the contract, and change none. Another title is no change: the old one is kept. */
export function requireMakerMayGoOn(before: Task, given: { title: string; verification_steps?: NewStep[] }): void {
  if (before.strikes >= before.strike_limit) {
    throw new Problem(
      'E_CONTRACT_LOCKED',
      `${before.id} was cancelled after its last strike. Only its assigner or a manager can supersede it.`,
    );
  }
  const { title, verification_steps: steps = [], ...terms } = given;
  const changed = Object.entries(terms).flatMap(([field, value]) =>
    isDeepStrictEqual(value, before[field as keyof Task]) ? [] : field,
  );
  if (!steps.every((step) => isAmong(before.verification_steps, step))) changed.push('verification_steps');
  if (changed.length === 0) return;
  throw new Problem(
    'E_CONTRACT_LOCKED',
    `A maker’s successor keeps the whole contract of ${before.id}. This one changes ${changed.join(', ')}.`,
  );
}

/** Creates a successor under the very same contract and assigner. Starting over sheds no disclosure. */
export function succeed(
  decision: Decision,
  id: string,
  before: Task,
  own: Pick<Origin, 'assignee' | 'plan'> = {},
): Contract {
  const contract = Object.fromEntries(
    Object.keys(Contract.shape).map((field) => [field, before[field as keyof Task]]),
  ) as Contract;
  const { assigner, waivers, checks = [] } = before;
  const disclosing = new Map(
    checks.filter(({ provenance }) => provenance !== 'real').map(({ notes, ...check }) => [check.provenance, check]),
  );
  const origin = {
    assigner,
    waivers,
    assignee: own.assignee ?? before.assignee,
    plan: own.plan,
    checks: disclosing.size > 0 ? [...disclosing.values()] : undefined,
  };
  // Steps that were added over time may not fit one event together.
  const fits = Buffer.byteLength(JSON.stringify([contract, origin])) < limits.eventBytes / 2;
  emitCreated(decision, id, fits ? contract : { ...contract, verification_steps: [] }, origin, before);
  if (!fits) for (const step of contract.verification_steps) decision.emit('steps.added', id, { steps: [step] });
  return contract;
}

/** Makers, strikes and counter-tests carry over from the task that this one supersedes. */
export function emitCreated(decision: Decision, id: string, contract: Contract, origin: Origin, before?: Task): void {
  const makers = [...new Set([...(before?.makers ?? []), ...(origin.assignee ? [origin.assignee] : [])])];
  const teams = new Set([...(before?.maker_teams ?? []), ...makers.flatMap((name) => decision.teamOf(name) ?? [])]);
  decision.emit('task.created', id, {
    contract,
    ...origin,
    makers,
    maker_teams: teams.size > 0 ? [...teams] : undefined,
    strikes: before?.strikes ?? 0,
    strike_limit: before?.strike_limit ?? STRIKES,
    supersedes: before?.id,
  });
  if (!before) return;
  decision.emit('task.superseded', before.id, { task_id: id });
  inheritCounterTests(decision, id, before);
}
