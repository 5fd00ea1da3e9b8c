import { randomUUID } from 'node:crypto';
import type { Connections } from './database';

const TAKE = `INSERT INTO countersign.leases VALUES ($1, $2, now() + $3 * interval '1 ms')
  ON CONFLICT (name) DO UPDATE SET holder = excluded.holder, expires_at = excluded.expires_at
  WHERE leases.holder = excluded.holder OR leases.expires_at < now() RETURNING 1`;

/** Picks one replica for a job, by the database's clock. It saves work; the job must be safe without it. */
export class Lease {
  private readonly holder = randomUUID();
  private held = false;
  private askAgainAt = 0;

  constructor(
    private readonly database: Connections,
    private readonly name: string,
    private readonly durationMs: number,
  ) {}

  async take(): Promise<boolean> {
    if (performance.now() >= this.askAgainAt) {
      this.held =
        (await this.database.query({ text: TAKE, values: [this.name, this.holder, this.durationMs] })).length > 0;
      this.askAgainAt = performance.now() + this.durationMs / 3;
    }
    return this.held;
  }

  async release(): Promise<void> {
    const text = 'DELETE FROM countersign.leases WHERE name = $1 AND holder = $2';
    if (this.held) await this.database.query({ text, values: [this.name, this.holder] });
  }
}
