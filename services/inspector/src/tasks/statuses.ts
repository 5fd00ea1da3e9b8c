import type { Status } from '@countersign/contracts/task';

/** Those that most need a person come first. */
export const STATUSES = Object.keys({
  escalated: 0,
  awaiting_approval: 0,
  claimed: 0,
  blocked: 0,
  in_progress: 0,
  accepted: 0,
  assigned: 0,
  pending: 0,
  verified: 0,
  rejected: 0,
  cancelled: 0,
} satisfies Record<Status, 0>);
