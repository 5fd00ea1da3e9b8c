import type { Caller } from '@countersign/contracts/actor';
import type { Command } from '@countersign/domain/decide';

/** Who asks, and what ties the request to its repeats and to its trace. */
export interface Origin {
  caller: Caller;
  idempotency?: { key: string; fingerprint: string };
  traceparent?: string;
}

/** A command on its way through the writer. */
export interface Submission {
  command: Command;
  call: Origin;
  resolve(answer: unknown): void;
  reject(error: unknown): void;
}
