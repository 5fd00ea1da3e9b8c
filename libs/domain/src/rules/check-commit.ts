import { hash } from 'node:crypto';
import type { RecordedResult } from '@countersign/contracts/claim';
import { limits } from '@countersign/contracts/limits';
import type { Parsed } from '@countersign/contracts/operations';
import { Problem } from '@countersign/contracts/problem';
import type { Task } from '@countersign/contracts/task';
import { contractOfCombination, requireCombinable } from '../combination';
import { type Decision, notFound } from '../decision';
import { requireAboveFloor } from '../floor';
import { gapIn, STRIKES } from '../judgement';
import { requireRunnable } from '../pools';
import { inParts } from '../steps';

type Asked = Omit<Parsed<'check_commit'>, 'wait'>;

/** The ids of the tries at one combination, in order. They follow from what is asked, so asking twice finds the same task. */
function idsOfTries({ name, sha, base, tasks }: Asked): string[] {
  const digest = hash('sha256', JSON.stringify([name, sha, base, [...new Set(tasks)].sort()])).slice(0, 24);
  return Array.from({ length: limits.triesOfCombination }, (_, at) => `commit-${digest}${at > 0 ? `-${at + 1}` : ''}`);
}

/** A dependency was verified before what depends on it. */
const inOrderOfVerdicts = (tasks: Task[]): Task[] =>
  tasks.toSorted((a, b) => a.status_since.localeCompare(b.status_since) || a.position - b.position);

export function checkCommit(decision: Decision, asked: Asked): Task {
  const { name, sha, base, again } = asked;
  const { registry, caller } = decision;
  const repository = registry.repositories.get(name) ?? notFound(`There is no repository ${name}.`);
  if (!caller.roles.some((role) => role.startsWith('service:'))) requireAboveFloor(decision, repository, {});
  const ids = idsOfTries(asked);
  decision.expect([...ids, ...asked.tasks]);
  const members = inOrderOfVerdicts(decision.tasks([...new Set(asked.tasks)]));
  requireCombinable(registry, repository, members);

  // An assigner can give any id to a task of their own.
  const last = ids.map((id) => decision.findTask(id)).findLast((task) => task?.combines);
  if (last && !(again && (last.status === 'rejected' || last.status === 'cancelled'))) return last;
  for (const member of members) requireRunnable(registry, member);
  const id = ids.find((each) => !decision.isTaken(each));
  if (!id) throw new Problem('E_TOO_LARGE', `${sha} was checked ${ids.length} times already. Make another commit.`);

  const combines = members.map((member) => member.id);
  const origin = {
    assigner: caller.name,
    combines,
    makers: [...new Set(members.flatMap(({ makers }) => makers))],
    strikes: 0,
    strike_limit: STRIKES,
  };
  const { contract, later } = inParts(contractOfCombination(repository, members, sha, base), origin);
  decision.emit('task.created', id, { contract, ...origin });
  for (const step of later) decision.emit('steps.added', id, { steps: [step] });
  const summary = `${combines.join(', ')}, on ${base}.`;
  decision.emit('combination.submitted', id, { claim: 1, claimant: caller.name, summary, commit: sha });
  return decision.task(id);
}

/** Nobody could approve a combination, so its run has failed for whatever was not accepted of its members. */
export function judgeCombination(decision: Decision, { id }: Task, result: RecordedResult): void {
  const verdict = { claim: 1, by: decision.caller.name };
  if (result.outcome === 'passed')
    decision.emit('combination.verified', id, { ...verdict, disclosures: result.disclosures });
  else decision.emit('combination.rejected', id, { ...verdict, notes: gapIn(result) });
}
