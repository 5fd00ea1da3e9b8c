import type { Trial } from '@countersign/contracts/trial';
import { Injectable } from '@nestjs/common';
import type { Shelf } from './bundles';
import { Database } from '../database';
import type { Reads } from '../reads';

export type Ending = Pick<Trial, 'result' | 'reason'>;

/** What a pool's queue and its workers know a trial by. */
export interface TrialKey {
  id: string;
  pool: string;
}

interface StoredTrial extends TrialKey {
  project: string;
  /** Of the call that started it, if that had an idempotency key. */
  fingerprint?: string | null;
  /** Whose bundles the pool may read while it is open. */
  repository?: string;
  ending?: Ending | null;
}

const ADD = `INSERT INTO countersign.trials (id, pool, project, fingerprint, repository, read_at)
  VALUES ($1, $2, $3, $4, $5, now()) ON CONFLICT DO NOTHING RETURNING 1`;
const READ = 'SELECT id, pool, project, fingerprint, ending FROM trials WHERE id = $1';
const TOUCH = 'UPDATE countersign.trials SET read_at = now() WHERE id = $1';
const OPEN = 'id = $1 AND pool = $2 AND ending IS NULL';
const END = `UPDATE countersign.trials SET ending = $3 WHERE ${OPEN}`;
const WANTED = `SELECT FROM countersign.trials WHERE ${OPEN} AND read_at > now() - interval '1 minute'`;
const SHELF = `SELECT project, repository FROM countersign.trials WHERE ${OPEN} AND repository IS NOT NULL`;
const FORGET = `DELETE FROM countersign.trials WHERE read_at < now() - interval '1 hour' RETURNING id, pool`;

@Injectable()
export class Trials {
  constructor(private readonly database: Database) {}

  /** Answers whether it is new. */
  async add({ id, pool, project, fingerprint, repository }: StoredTrial): Promise<boolean> {
    return (await this.database.query({ text: ADD, values: [id, pool, project, fingerprint, repository] })).length > 0;
  }

  /** Reading a trial is how its caller shows that they are still there. */
  async read(reads: Reads, id: string): Promise<StoredTrial | undefined> {
    const [trial] = await reads.query<StoredTrial>({ text: READ, values: [id] });
    if (trial) await this.database.query({ text: TOUCH, values: [id] });
    return trial;
  }

  /** The first ending stands. */
  async end({ id, pool }: TrialKey, ending: Ending): Promise<void> {
    await this.database.query({ text: END, values: [id, pool, JSON.stringify(ending)] });
  }

  async isWanted({ id, pool }: TrialKey): Promise<boolean> {
    return (await this.database.query({ text: WANTED, values: [id, pool] })).length > 0;
  }

  /** Where the bundles of an open trial are. */
  async shelfOf({ id, pool }: TrialKey): Promise<Shelf | undefined> {
    return (await this.database.query<Shelf>({ text: SHELF, values: [id, pool] }))[0];
  }

  forgetOld(): Promise<TrialKey[]> {
    return this.database.query({ text: FORGET });
  }
}
