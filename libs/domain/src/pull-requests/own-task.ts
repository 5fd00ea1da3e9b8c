// The task that is made for a pull request that names none.
import { FORGE } from '@countersign/contracts/actor';
import type { Contract } from '@countersign/contracts/contract';
import { limits } from '@countersign/contracts/limits';
import type { Parsed } from '@countersign/contracts/operations';
import type { PullRequestState } from '@countersign/contracts/operations/forge';
import type { Task } from '@countersign/contracts/task';
import { type Decision, notFound } from '../decision';
import { escalateWaiters } from '../edges';
import { rulesOf, stepsOf, unmetRule } from '../floor';
import { isOpen } from '../guards';
import { usualPool } from '../pools';
import type { Registry } from '../registry';
import { link } from '../rules/create-task';
import { emitCreated } from '../succession';
import { isOutsider, nameOf } from './people';

export function contractOf(registry: Registry, pull: PullRequestState, before?: Task): Contract {
  const repository =
    registry.repositories.get(pull.repository) ?? notFound(`There is no repository ${pull.repository}.`);
  const added = before?.verification_steps.filter((step) => !step.of_repository) ?? [];
  return {
    title: pull.title,
    description: pull.url,
    acceptance_criteria: [pull.title],
    kind: 'any',
    repository: { name: repository.name, follow: pull.target },
    verification_steps: [...stepsOf(repository), ...added],
    protect: repository.protect,
    verify_by: 'steps',
    on_rejection: 'retry',
    stage: 'internal',
    produces_code: true,
    pool: (isOutsider(registry, pull) && pull.outsiders_pool) || (pull.pool ?? usualPool(registry)),
    depends_on: [],
    parent: before?.parent,
  };
}

export function fallsShortOfRules(registry: Registry, task: Task): boolean {
  const repository = registry.repositories.get(task.repository?.name ?? '');
  return repository !== undefined && unmetRule(task, rulesOf(registry, repository)) !== undefined;
}

/** Whether its verdict would answer another question than the pull request now asks. */
export const isOutdated = (registry: Registry, task: Task, pull: PullRequestState): boolean =>
  task.repository?.name !== pull.repository ||
  task.repository.follow !== pull.target ||
  fallsShortOfRules(registry, task);

export const wasClosed = ({ status, history }: Task): boolean =>
  status === 'cancelled' && history.findLast(({ type }) => type === 'task.cancelled')?.actor === FORGE;

export function close(decision: Decision, { id }: Task, reason: string): void {
  decision.emit('task.cancelled', id, { reason });
  escalateWaiters(decision, id);
}

export function closePullRequest(
  decision: Decision,
  { own_tasks, end }: Pick<Parsed<'close_pull_request'>, 'end'> & { own_tasks: string[] },
): void {
  for (const task of decision.tasks(own_tasks).filter(isOpen))
    close(decision, task, `The pull request was ${end === 'merged' ? 'merged unverified' : end}.`);
}

/** Ids are unique across projects, and an assigner in another can give a task any id. */
export function firstIdOf(decision: Decision, { own_task }: PullRequestState): string {
  for (let turn = 1; ; turn++) {
    const id = turn === 1 ? own_task : `${own_task}-${turn}`;
    if (decision.findTask(id) || !decision.isTaken(id)) return id;
  }
}

/** A task that can take the next claim. A long pull request gets several, so that no one of them grows without end. */
export function ownTaskFor(decision: Decision, pull: PullRequestState, before: Task | undefined): Task {
  const { registry } = decision;
  const contract = contractOf(registry, pull, before);
  if (before && isOpen(before)) {
    const fits = before.pool === contract.pool && before.claims.length < limits.pushesPerTask;
    if (fits && !isOutdated(registry, before, pull)) return before;
    decision.emit('task.cancelled', before.id, { reason: 'The pull request goes on in a successor.' });
  }
  const id = before ? decision.newTaskId() : firstIdOf(decision, pull);
  const origin = { assigner: FORGE, assignee: nameOf(registry, pull.author), waivers: before?.waivers };
  emitCreated(decision, id, contract, origin, before && decision.task(before.id));
  link(decision, id, contract);
  return decision.task(id);
}
