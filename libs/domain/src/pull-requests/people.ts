// Who a forge's users are, and what their word counts for.
import { type Actor, hasRole } from '@countersign/contracts/actor';
import type { PullRequestState } from '@countersign/contracts/operations/forge';
import type { Task } from '@countersign/contracts/task';
import type { Registry } from '../registry';
import { assignsIn, oversees } from '../standing';

export const actorOf = ({ actors }: Pick<Registry, 'actors'>, user: string): Actor | undefined =>
  [...actors.values()].find(({ forge_users }) => forge_users?.includes(user));

/** A user who is no actor goes on the record as FORGE:LOGIN, which no actor can be called. */
export const nameOf = (registry: Registry, user: string): string => actorOf(registry, user)?.name ?? user;

export const makersOf = (registry: Registry, { author, contributors }: PullRequestState): string[] => [
  ...new Set([author, ...contributors].map((user) => nameOf(registry, user))),
];

/** Anyone can open a pull request from a fork, and its code would run with what the pool lends. */
export function isOutsider(registry: Registry, { from_fork, author }: PullRequestState): boolean {
  const actor = actorOf(registry, author);
  return from_fork && (!actor || actor.disabled === true);
}

/** Why the author could not claim this task themselves, if so. The forge has no more right than they have. */
export function whyNotTheirs(registry: Registry, { id, assignee }: Task, author: string): string | undefined {
  const actor = actorOf(registry, author);
  if (!actor)
    return `It names the task ${id}, which only an actor can claim, and ${author} is none. An admin says who that is with \`countersign actor update NAME --forge-user ${author}\`.`;
  if (actor.disabled) return `It names the task ${id}, and ${actor.name} is disabled.`;
  if (assignee !== undefined && assignee !== actor.name)
    return `It names the task ${id}, which is assigned to ${assignee}. They must claim this commit, since ${actor.name} cannot.`;
  return hasRole(actor, 'worker') ? undefined : `It names the task ${id}, and ${actor.name} lacks the worker role.`;
}

/** The forge's users who may approve this task's hold or, without a task, let an outsider's commit run. */
export function approversOf(registry: Registry, pull: PullRequestState, task?: Task): string[] {
  const makers = makersOf(registry, pull);
  const forge = pull.author.slice(0, pull.author.indexOf(':') + 1);
  return [...registry.actors.values()]
    .filter((actor) => !makers.includes(actor.name))
    .filter((actor) => (task ? oversees(registry, task, actor) : assignsIn(registry, pull.repository, actor)))
    .flatMap(({ forge_users = [] }) => forge_users.filter((user) => user.startsWith(forge)));
}
