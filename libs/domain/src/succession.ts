import { isDeepStrictEqual } from 'node:util';
import { Contract } from '@countersign/contracts/contract';
import { Problem } from '@countersign/contracts/problem';
import type { Task } from '@countersign/contracts/task';
import { inheritCounterTests } from './counter-tests';
import { type Decision, invalid } from './decision';
import { isOpen } from './guards';
import { refuseToTouchCombination } from './guards';
import { STRIKES } from './judgement';
import { isAmong } from './same-steps';
import { inParts, type NewStep } from './steps';

// Rule 6: what a task takes over from the one that it supersedes.

type Origin = Pick<Task, 'assigner' | 'proposer' | 'assignee' | 'plan' | 'waivers' | 'checks'>;

export function supersedable(decision: Decision, id: string): Task {
  const task = decision.findTask(id) ?? invalid('/supersedes', `there is no task ${id}`);
  refuseToTouchCombination(task);
  const fault = whyNotSupersedable(task);
  if (fault) throw new Problem('E_INVALID_STATE', fault);
  return task;
}

function whyNotSupersedable(task: Task): string | undefined {
  const { id, status, superseded_by, repository, landed, reverted } = task;
  if (superseded_by) return `${superseded_by} supersedes ${id} already.`;
  if (isOpen(task))
    return `${id} is ${status}. Only a task that is rejected, cancelled, or verified and not landed can be superseded.`;
  if (status !== 'verified') return undefined;
  if (!repository) return `${id} is verified, and has no repository to land in, so it is done. Create a new task.`;
  return landed && !reverted
    ? `${id} has landed on ${landed.branch}, in ${landed.commit}. Create a new task.`
    : undefined;
}

/** Whether this person's last part in a line of succession was to have a task released from them. */
function hasLetGo(decision: Decision, { assignee, releases = [], supersedes }: Task, name: string): boolean {
  if (assignee === name) return false;
  if (releases.some((release) => release.assignee === name)) return true;
  return supersedes !== undefined && hasLetGo(decision, decision.task(supersedes), name);
}

/** A successor blocks whatever waits on the task, so a maker cannot reopen work that has passed to another. */
export function requireStillTheirs(decision: Decision, before: Task): void {
  const { name } = decision.caller;
  if (before.status === 'verified' ? before.assignee === name : !hasLetGo(decision, before, name)) return;
  throw new Problem(
    'E_FORBIDDEN',
    `${name} does not hold ${before.id}. Only its assignee, its assigner, a manager or an admin can supersede it.`,
  );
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

/**
 * Work that has been on the branch starts again from where it failed or was reverted. On the old base, the old commit
 * would pass again, and the old landing would be taken for the successor's.
 */
function repositoryToGoOnIn({ repository, landed, reverted, regression }: Task): Task['repository'] {
  const base = regression?.base ?? reverted?.commit;
  return repository?.base && landed && base ? { ...repository, base } : repository;
}

/** Creates a successor under the very same contract and assigner. Starting over sheds no disclosure. */
export function succeed(
  decision: Decision,
  id: string,
  before: Task,
  own: Pick<Origin, 'assignee' | 'plan'> = {},
): Contract {
  const terms = Object.fromEntries(Object.keys(Contract.shape).map((field) => [field, before[field as keyof Task]]));
  const contract = { ...terms, repository: repositoryToGoOnIn(before) } as Contract;
  const { assigner, proposer, waivers, checks = [] } = before;
  const disclosing = new Map(
    checks.filter(({ provenance }) => provenance !== 'real').map(({ notes, ...check }) => [check.provenance, check]),
  );
  const origin = {
    assigner,
    proposer,
    waivers,
    assignee: own.assignee ?? before.assignee,
    plan: own.plan,
    checks: disclosing.size > 0 ? [...disclosing.values()] : undefined,
  };
  const parts = inParts(contract, origin);
  emitCreated(decision, id, parts.contract, origin, before);
  for (const step of parts.later) decision.emit('steps.added', id, { steps: [step] });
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
