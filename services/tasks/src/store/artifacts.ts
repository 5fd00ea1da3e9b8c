import { randomUUID } from 'node:crypto';
import { hashOf } from '@countersign/audit/chain';
import type { Step } from '@countersign/contracts/step';
import { Injectable } from '@nestjs/common';
import { Database } from './database';

const ROWS_PER_INSERT = 1000;

export interface Artifact {
  digest: string;
  content: Uint8Array;
}

export function artifactOf(text: string): Artifact {
  const content = new TextEncoder().encode(text);
  return { digest: hashOf(content), content };
}

/** A maker sees the digest of what is hidden from them. The salt keeps them from testing guesses against it. */
export const hiddenArtifactOf = (value: object, salt: string = randomUUID()): Artifact =>
  artifactOf(JSON.stringify({ ...value, salt }));

/** Artifacts are saved before the command that names them, so that a large one holds up nobody's batch. */
@Injectable()
export class Artifacts {
  constructor(private readonly database: Database) {}

  async save(artifacts: Artifact[]): Promise<void> {
    for (let start = 0; start < artifacts.length; start += ROWS_PER_INSERT) {
      const some = artifacts.slice(start, start + ROWS_PER_INSERT);
      const rows = some.map((_, index) => `($${2 * index + 1}, $${2 * index + 2})`);
      await this.database.query({
        text: `INSERT INTO countersign.artifacts (digest, content) VALUES ${rows.join(', ')} ON CONFLICT DO NOTHING`,
        values: some.flatMap(({ digest, content }) => [digest, content]),
      });
    }
  }

  /** Postgres is not trusted with the content: the log holds the digest, and the content must match it. */
  async read(digest: string): Promise<string> {
    const text = 'SELECT content FROM countersign.artifacts WHERE digest = $1';
    const [row] = await this.database.query<{ content: Buffer }>({ text, values: [digest] });
    if (!row || hashOf(row.content) !== digest) throw new Error(`Artifact ${digest} is missing or was altered.`);
    return row.content.toString();
  }

  async readHiddenStep(digest: string): Promise<{ step: Step; salt: string }> {
    const { salt, ...step } = JSON.parse(await this.read(digest)) as Step & { salt: string };
    return { step, salt };
  }
}
