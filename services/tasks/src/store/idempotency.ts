import type { ProblemDetails } from '@countersign/contracts/problem';
import type { Connections } from './database';
import { Table } from './table';

/** A task is not stored again: its events up to `position` give the very task that was answered. */
export type StoredOutcome = { task_id: string; position: number } | { answer: unknown } | { problem: ProblemDetails };

export interface IdempotencyKey {
  actor: string;
  key: string;
  fingerprint: string;
  /** A `StoredOutcome` as JSON. */
  outcome: string;
}

export type Key = Pick<IdempotencyKey, 'actor' | 'key'>;

const keyColumns = new Table<Key>('idempotency_keys', {
  actor: ['text', ({ actor }) => actor],
  key: ['text', ({ key }) => key],
});

export const keysTable = new Table<IdempotencyKey>('idempotency_keys', {
  ...keyColumns.columns,
  fingerprint: ['text', ({ fingerprint }) => fingerprint],
  outcome: ['text', ({ outcome }) => outcome],
});

/** LIMIT keeps it one index probe a key, even under a plan that was made while the table was empty. */
export const FIND_KEYS = `SELECT found.* FROM (${keyColumns.select(1)}) AS wanted, LATERAL (
  SELECT actor, key, fingerprint, outcome FROM countersign.idempotency_keys
  WHERE actor = wanted.actor AND key = wanted.key LIMIT 1) AS found`;

export const findKeys = (database: Connections, keys: Key[]): Promise<IdempotencyKey[]> =>
  database.query({ name: 'find-keys', text: FIND_KEYS, values: keyColumns.values(keys) });
