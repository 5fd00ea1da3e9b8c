import type { Output, Parsed } from '@countersign/contracts/operations';
import type { Bundle } from '@countersign/contracts/operations/bundles';
import { Injectable } from '@nestjs/common';
import { Database } from '../database';

/** Where bundles are kept. The name need not be registered, so two projects can use the same one. */
export interface Shelf {
  project: string;
  repository: string;
}

type BundleKey = Shelf & { digest: string };

const SHELF = 'project = $1 AND repository = $2';
const KEY = `${SHELF} AND digest = $3`;

/** A bundle that is finished takes no more parts. */
const ADD_PART = `WITH bundle AS (
    INSERT INTO countersign.bundles VALUES ($1, $2, $3, now())
    ON CONFLICT (project, repository, digest) DO UPDATE SET used_at = now() RETURNING bytes
  ) INSERT INTO countersign.bundle_parts SELECT $1, $2, $3, $4, $5 FROM bundle WHERE bytes IS NULL ON CONFLICT DO NOTHING`;
const READ_PART = `SELECT content FROM countersign.bundle_parts WHERE ${KEY} AND part = $4`;
const FINISH = `UPDATE countersign.bundles SET bytes = $4, commits = $5, requires = $6, standalone = $7, sender = $8
  WHERE ${KEY} AND bytes IS NULL`;
const DISCARD = `DELETE FROM countersign.bundles WHERE ${KEY} AND bytes IS NULL`;
const REMOVE = `DELETE FROM countersign.bundles
  WHERE ${SHELF} AND digest = coalesce($3, digest) AND ($4::text IS NULL OR sender = $4) RETURNING 1`;
const STORED = `SELECT coalesce(sum(coalesce(bytes, (
    SELECT sum(octet_length(content)) FROM countersign.bundle_parts WHERE ${SHELF} AND digest = bundles.digest
  ))), 0)::float8 AS bytes FROM countersign.bundles WHERE ${SHELF}`;

const FIND = `WITH RECURSIVE
  own AS NOT MATERIALIZED (SELECT commits, requires FROM countersign.bundles WHERE ${SHELF}),
  found AS (
    UPDATE countersign.bundles SET used_at = now() WHERE ${SHELF} AND commits && $3::text[]
    RETURNING commits, requires
  ),
  required (id) AS (
    SELECT unnest(requires) FROM found UNION SELECT unnest(requires) FROM required JOIN own ON commits @> ARRAY[id]
  )
  SELECT ARRAY(SELECT unnest(commits) FROM found INTERSECT SELECT unnest($3::text[])) AS held,
    ARRAY(SELECT id FROM required WHERE NOT EXISTS (SELECT FROM own WHERE commits @> ARRAY[id])) AS needs`;

const LIST = `SELECT digest, bytes, requires, standalone FROM countersign.bundles
  WHERE ${SHELF} AND commits @> ARRAY[$3::text] ORDER BY used_at DESC LIMIT 10`;
const OF_CLAIM = `SELECT digest FROM countersign.bundles JOIN countersign.tasks USING (project, repository)
  WHERE project = $1 AND id = $2 AND commits @> ARRAY[$3::text] ORDER BY used_at DESC LIMIT 1`;

/** What a task may yet run, with the tasks beneath it, and what was used lately, keeps all that it builds on. */
const FORGET = `WITH RECURSIVE live (id) AS (
    SELECT id FROM countersign.tasks
    WHERE repository IN (SELECT repository FROM countersign.bundles)
      AND (status NOT IN ('verified', 'rejected', 'cancelled') OR recheck_at IS NOT NULL)
    UNION SELECT edge COLLATE "C" FROM live JOIN countersign.tasks USING (id), LATERAL (
      SELECT json_array_elements_text(state::json -> 'depends_on')
      UNION ALL SELECT json_array_elements_text(state::json -> 'children')
      UNION ALL SELECT state::json ->> 'superseded_by'
    ) AS edges (edge)
  ), wanted (project, repository, id) AS (
    SELECT project, repository, unnest(ARRAY[state::json #>> '{repository,base}', state::json -> 'claims' -> -1 ->> 'commit'])
    FROM live JOIN countersign.tasks USING (id)
    UNION SELECT project, repository COLLATE "C", unnest(requires) FROM countersign.bundles WHERE used_at > now() - $1::interval
    UNION SELECT project, repository, unnest(requires) FROM wanted
      JOIN countersign.bundles USING (project, repository) WHERE commits @> ARRAY[id]
  )
  DELETE FROM countersign.bundles
  WHERE used_at < now() - CASE WHEN bytes IS NULL THEN least($1, interval '1 day') ELSE $1 END
    AND project = coalesce($2, project) AND repository = coalesce($3, repository)
    AND NOT EXISTS (
      SELECT FROM wanted WHERE (project, repository) = (bundles.project, bundles.repository) AND commits @> ARRAY[id])`;

/** Every method but `forget` stays within the one project that it is given. */
@Injectable()
export class Bundles {
  constructor(private readonly database: Database) {}

  async addPart(key: BundleKey, part: number, content: Buffer): Promise<void> {
    await this.query(ADD_PART, key, key.digest, part, content);
  }

  async readPart(key: BundleKey, part: number): Promise<Buffer | undefined> {
    return (await this.query<{ content: Buffer }>(READ_PART, key, key.digest, part))[0]?.content;
  }

  /** Up to the first that is missing. */
  async *partsOf(key: BundleKey): AsyncGenerator<Buffer> {
    for (let part = 0; ; part++) {
      const content = await this.readPart(key, part);
      if (!content) return;
      yield content;
    }
  }

  async finish(shelf: Shelf, bundle: Bundle, commits: string[], sender?: string): Promise<void> {
    const { digest, bytes, requires, standalone } = bundle;
    await this.query(FINISH, shelf, digest, bytes, commits, requires, standalone, sender);
  }

  async discardParts(key: BundleKey): Promise<void> {
    await this.query(DISCARD, key, key.digest);
  }

  /** Answers with how many there were. */
  async remove(shelf: Shelf, { digest, sender }: Parsed<'remove_bundles'>): Promise<number> {
    return (await this.query(REMOVE, shelf, digest, sender)).length;
  }

  /** The parts of a bundle that is not finished count too. */
  async bytesOn(shelf: Shelf): Promise<number> {
    return (await this.query<{ bytes: number }>(STORED, shelf))[0]?.bytes ?? 0;
  }

  async find(shelf: Shelf, commits: string[]): Promise<Output<'find_bundled'>> {
    return (await this.query(FIND, shelf, commits))[0] as Output<'find_bundled'>;
  }

  holding(shelf: Shelf, commit: string): Promise<Bundle[]> {
    return this.query(LIST, shelf, commit);
  }

  /** The digest of a bundle that holds this commit, in the task's repository. */
  async ofClaim(project: string, taskId: string, commit: string): Promise<string | undefined> {
    const values = [project, taskId, commit];
    return (await this.database.query<Bundle>({ name: 'bundle-of-claim', text: OF_CLAIM, values }))[0]?.digest;
  }

  async forget(unusedFor: string, only?: Shelf): Promise<void> {
    await this.database.query({ text: FORGET, values: [unusedFor, only?.project, only?.repository] });
  }

  private query<Row extends object>(
    text: string,
    { project, repository }: Shelf,
    ...values: unknown[]
  ): Promise<Row[]> {
    return this.database.query({ text, values: [project, repository, ...values] });
  }
}
