import { hasRole } from '@countersign/contracts/actor';
import type { Notice } from '@countersign/contracts/notice';
import type { Task } from '@countersign/contracts/task';
import type { Registry } from './registry';
import { isDisabled, isMaker, managersOf } from './standing';

export const recipientsOf = ({ levels }: Notice): string[] => levels.flatMap(({ recipients }) => recipients);

/** A proposal goes to the assigner first, and only to those who could accept it. */
function chainOf(registry: Registry, { kind }: Notice, { assignee, assigner }: Task): string[] {
  const [ofAssignee, ofAssigner] = [managersOf(registry, assignee), [assigner, ...managersOf(registry, assigner)]];
  if (kind !== 'proposal') return [...ofAssignee, ...ofAssigner];
  return [...ofAssigner, ...ofAssignee].filter((name) =>
    hasRole(registry.actors.get(name) ?? { roles: [] }, 'assigner'),
  );
}

/**
 * Who hears of a notice next: the assignee's managers one by one, the assigner, the assigner's managers, the project's own
 * admins, then those of the installation. Makers, the disabled, names that are no member and those who have heard are
 * passed over. Nobody is left when this is empty.
 */
export function nextRecipients(registry: Registry, notice: Notice, task: Task | undefined): string[] {
  const told = recipientsOf(notice);
  const mayHear = (name: string): boolean =>
    registry.actors.has(name) && !isDisabled(registry, name) && !told.includes(name) && !(task && isMaker(task, name));
  const next = task && chainOf(registry, notice, task).find(mayHear);
  if (next !== undefined) return [next];
  const admins = [...registry.actors.values()].flatMap(({ name, roles }) =>
    roles.includes('admin') && mayHear(name) ? name : [],
  );
  const own = admins.filter((name) => !registry.plainAdmins.includes(name));
  return own.length > 0 ? own : admins;
}
