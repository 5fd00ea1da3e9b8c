import type { Caller } from '@countersign/contracts/actor';
import { INSTALLATION } from '@countersign/contracts/project';
import type { Command } from '@countersign/domain/decide';
import type { Context, State } from '@countersign/domain/decision';

/** Who asks, and what ties the request to its repeats and to its trace. */
export interface Origin {
  caller: Caller;
  idempotency?: { key: string; fingerprint: string };
  traceparent?: string;
  /** For a command whose project depends on the state that it is decided against. */
  place?(state: State, context: Context): Caller;
}

/** The service itself, as it carries out its settings. */
export const BY_SETTINGS: Caller = {
  kind: 'settings',
  name: 'service:tasks',
  roles: ['admin'],
  project: INSTALLATION,
  sight: 'everything',
};

/** A command on its way through the writer. */
export interface Submission {
  command: Command;
  call: Origin;
  resolve(answer: unknown): void;
  reject(error: unknown): void;
}
