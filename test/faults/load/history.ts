import type { Claim } from '@countersign/contracts/claim';

/** What a client did and was told, written down by the client alone. */
export interface Lifecycle {
  /** Unique, so that the log's tasks can be counted against it. */
  title: string;
  /** Set once the creation was acknowledged. */
  taskId?: string;
  claims: SentClaim[];
  /** An answer that a client who keeps the rules should never get. */
  surprise?: string;
  /** Set once the task is verified or escalated. */
  ms?: number;
}

export interface SentClaim {
  truth: boolean;
  acknowledged: boolean;
  /** How the client was told that it ended. */
  told?: Claim['status'];
}

interface Push {
  commit: string;
  truth: boolean;
}

/** What its author did. The last push is its head. */
export interface SentPullRequest {
  number: number;
  open: boolean;
  pushes: Push[];
}

export interface ShownPullRequest extends SentPullRequest {
  /** With every status that the commit has had, oldest first. */
  pushes: (Push & { statuses: string[] })[];
  comments: string[];
}

/** What the workers who take tasks from the queue were told. */
export interface QueueHistory {
  /** Those whose creation was acknowledged. */
  tasks: string[];
  /** `position` is that of the assignment's event. */
  takings: { taskId: string; worker: string; position: number }[];
  surprises: string[];
}
