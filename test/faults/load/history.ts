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
