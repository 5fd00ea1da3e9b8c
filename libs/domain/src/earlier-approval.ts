import { isDeepStrictEqual } from 'node:util';
import { FORGE } from '@countersign/contracts/actor';
import { canonicalJson } from '@countersign/contracts/canonical-json';
import type { Disclosure } from '@countersign/contracts/disclosure';
import type { EventData } from '@countersign/contracts/event';
import type { Task } from '@countersign/contracts/task';
import type { Decision } from './decision';
import { triesAtTheWork } from './lineage';
import { oversees } from './standing';

/** A pull request's own task has its title for a criterion, and a title may be reworded. */
const asksTheSame = (earlier: Task, task: Task): boolean =>
  earlier.kind === task.kind &&
  (earlier.repository?.follow ?? task.repository?.follow) === task.repository?.follow &&
  (task.assigner === FORGE || isDeepStrictEqual(earlier.acceptance_criteria, task.acceptance_criteria));

/**
 * A person is asked once. Their approval stands for a successor that makes the very same change and discloses nothing new,
 * as when a pull request is brought up to date with its branch.
 */
export function earlierApproval(
  decision: Decision,
  task: Task,
  holding: Disclosure[],
): Omit<EventData<'claim.approved'>, 'claim'> | undefined {
  const changeId = task.claims.at(-1)?.result?.change_id;
  if (changeId === undefined) return undefined;
  const { registry } = decision;
  for (const earlier of triesAtTheWork(decision, task).toReversed()) {
    // Work that was taken off the branch was found wanting after its approval.
    if (earlier.landed) return undefined;
    const approval = earlier.claims.findLast(
      (claim) => claim.approval && claim.result?.change_id === changeId,
    )?.approval;
    if (!approval) continue;
    const approver = registry.actors.get(approval.by);
    const wasRead = (each: Disclosure): boolean =>
      approval.acknowledged.includes(each.code) &&
      earlier.disclosures.some((read) => canonicalJson(read) === canonicalJson(each));
    if (approval.decision !== 'approved' || !asksTheSame(earlier, task) || !holding.every(wasRead)) return undefined;
    if (!approver || !oversees(registry, task, approver)) return undefined;
    const acknowledged = [...new Set(holding.map(({ code }) => code))];
    return { by: approval.by, acknowledged, notes: `As for ${earlier.id}, which made the very same change.` };
  }
  return undefined;
}
