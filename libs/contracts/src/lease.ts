import { z } from 'zod';

export const DEFAULT_LEASE_SECONDS = 900;

export const Lease = z.object({
  seconds: z.number().describe('The silence after which the task goes back to the queue.'),
  expires_at: z.string().optional().describe('Absent while the task is not in progress, when the lease stands still.'),
});
export type Lease = z.infer<typeof Lease>;

/** A worker's parting with a task that then waits for another. */
export const Release = z.object({
  assignee: z.string().describe('Who had the task. They stay one of its makers.'),
  cause: z.enum(['given_back', 'taken_back', 'lapsed']).describe('By its worker, by an overseer, or by its lease.'),
  reason: z.string().optional(),
  lease: z.number().optional().describe('The seconds of the lease that it was held under.'),
});
export type Release = z.infer<typeof Release>;

/** A lease after a sign of life at this time. One that stands still is not started by it. */
export function renewed(lease: Lease, time: string): Lease {
  const expires_at = new Date(Date.parse(time) + lease.seconds * 1000).toISOString();
  return lease.expires_at !== undefined && expires_at > lease.expires_at ? { ...lease, expires_at } : lease;
}
