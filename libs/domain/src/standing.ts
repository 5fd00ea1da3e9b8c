import { FORGE, hasRole, type Person } from '@countersign/contracts/actor';
import type { Task } from '@countersign/contracts/task';
import type { Registry } from './registry';

export const isMaker = (task: Pick<Task, 'makers'>, name: string): boolean => task.makers.includes(name);

/** Whether one of a task's makers set the terms of that task, or of some other work, by assigning or proposing it. */
export const isSetByMaker = (task: Task, { assigner, proposer }: Task = task): boolean =>
  isMaker(task, assigner) || (proposer !== undefined && isMaker(task, proposer));

/** An actor's manager, that manager's, and so on. */
export function managersOf({ actors }: Pick<Registry, 'actors'>, name: string | undefined): string[] {
  const chain = new Set<string>();
  for (let next = actors.get(name ?? '')?.manager; next && !chain.has(next); next = actors.get(next)?.manager)
    chain.add(next);
  return [...chain];
}

/** May amend the contract, and read its hidden steps. */
export const ownsContract = (task: Task, person: Person): boolean =>
  !isMaker(task, person.name) && (person.name === task.assigner || hasRole(person, 'admin'));

/** A pull request's author is on its task as a forge's user, if they were no actor when they pushed. */
export function workedOn({ actors }: Pick<Registry, 'actors'>, task: Pick<Task, 'makers'>, name: string): boolean {
  const { forge_users = [], unconfirmed_forge_users = [] } = actors.get(name) ?? {};
  return [name, ...forge_users, ...unconfirmed_forge_users].some((each) => task.makers.includes(each));
}

/** A disabled actor cannot call, but a forge still carries its word, and an old approval its name. */
export const isDisabled = ({ actors }: Registry, name: string): boolean => actors.get(name)?.disabled === true;

export function assignsIn(registry: Registry, repository: string, person: Person): boolean {
  const { assigners = [] } = registry.repositories.get(repository) ?? {};
  const isAllowed = assigners.length === 0 || assigners.includes(person.name) || hasRole(person, 'admin');
  return isAllowed && hasRole(person, 'assigner') && !isDisabled(registry, person.name);
}

/** May approve, cancel and resolve an escalation. Those who could have made a pull request's task stand in for the forge. */
export const oversees = (registry: Registry, task: Task, person: Person): boolean =>
  !workedOn(registry, task, person.name) &&
  !isDisabled(registry, person.name) &&
  (ownsContract(task, person) ||
    [task.assignee, task.assigner].some((name) => managersOf(registry, name).includes(person.name)) ||
    (task.assigner === FORGE && assignsIn(registry, task.repository?.name ?? '', person)));

/** May have an approval count for later claims in the task's repository too. */
export const mayMakeStand = (task: Task, person: Person): boolean =>
  task.repository !== undefined && hasRole(person, 'admin');

/** May give the verdict, unless they are a maker. */
export const mayJudge = (task: Task, person: Person): boolean =>
  hasRole(person, 'verifier') || person.name === task.assigner;

/** Has no part in the task, and no role that could give them one. */
export const isOnlooker = (registry: Registry, task: Task, person: Person): boolean =>
  person.roles.every((role) => role === 'viewer') && !isMaker(task, person.name) && !oversees(registry, task, person);

export const isOutward = (task: Task): boolean => task.stage !== 'internal';

/** Whether the makers' team has no say on this task. */
export const needsOutsider = (task: Task): boolean => isOutward(task) && task.produces_code;

export function isMakersTeammate({ actors }: Registry, task: Task, name: string): boolean {
  const team = actors.get(name)?.team;
  if (team === undefined) return false;
  return task.maker_teams?.includes(team) || task.makers.some((maker) => actors.get(maker)?.team === team);
}
