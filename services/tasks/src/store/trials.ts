import type { Trial } from '@countersign/contracts/trial';
import type { Connections } from './database';

export type Ending = Pick<Trial, 'result' | 'reason'>;

export interface StoredTrial {
  id: string;
  pool: string;
  /** Of the call that started it, if that had an idempotency key. */
  fingerprint?: string | null;
  /** Whose bundles the pool may read while it is open. */
  repository?: string;
  ending?: Ending | null;
}

const ADD = 'INSERT INTO countersign.trials VALUES ($1, $2, $3, now(), NULL, $4) ON CONFLICT DO NOTHING RETURNING 1';
const READ = 'UPDATE countersign.trials SET read_at = now() WHERE id = $1 RETURNING id, pool, fingerprint, ending';
const OPEN = 'id = $1 AND pool = $2 AND ending IS NULL';
const END = `UPDATE countersign.trials SET ending = $3 WHERE ${OPEN}`;
const WANTED = `SELECT FROM countersign.trials WHERE ${OPEN} AND read_at > now() - interval '1 minute'`;
const REPOSITORY = `SELECT repository FROM countersign.trials WHERE ${OPEN}`;
const FORGET = `DELETE FROM countersign.trials WHERE read_at < now() - interval '1 hour' RETURNING id, pool`;

/** Answers whether it is new. */
export const addTrial = async (
  database: Connections,
  { id, pool, fingerprint, repository }: StoredTrial,
): Promise<boolean> => (await database.query({ text: ADD, values: [id, pool, fingerprint, repository] })).length > 0;

/** Reading a trial is how its caller shows that they are still there. */
export const readTrial = async (database: Connections, id: string): Promise<StoredTrial | undefined> =>
  (await database.query<StoredTrial>({ text: READ, values: [id] }))[0];

/** The first ending stands. */
export async function endTrial(database: Connections, { id, pool }: StoredTrial, ending: Ending): Promise<void> {
  await database.query({ text: END, values: [id, pool, JSON.stringify(ending)] });
}

export const isTrialWanted = async (database: Connections, { id, pool }: StoredTrial): Promise<boolean> =>
  (await database.query({ text: WANTED, values: [id, pool] })).length > 0;

export const repositoryOfTrial = async (
  database: Connections,
  { id, pool }: StoredTrial,
): Promise<string | undefined> =>
  (await database.query<StoredTrial>({ text: REPOSITORY, values: [id, pool] }))[0]?.repository;

export const forgetOldTrials = (database: Connections): Promise<StoredTrial[]> => database.query({ text: FORGET });
