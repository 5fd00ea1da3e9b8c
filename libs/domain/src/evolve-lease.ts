import type { DomainEvent } from '@countersign/contracts/event';
import { type Lease, renewed } from '@countersign/contracts/lease';
import type { Task } from '@countersign/contracts/task';

/** A lease runs only while its task is in progress, and starts afresh each time. Whatever its holder does renews it. */
export function leaseAfter(lease: Lease, { status, assignee }: Task, { actor, time }: DomainEvent): Lease {
  if (status !== 'in_progress') return { seconds: lease.seconds };
  if (lease.expires_at === undefined) return renewed({ ...lease, expires_at: time }, time);
  return actor === assignee ? renewed(lease, time) : lease;
}
