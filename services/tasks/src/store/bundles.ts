import type { Output, Parsed } from '@countersign/contracts/operations';
import type { Bundle } from '@countersign/contracts/operations/bundles';
import type { Connections } from './database';

interface BundleKey {
  repository: string;
  digest: string;
}

const KEY = 'repository = $1 AND digest = $2';
const keyOf = ({ repository, digest }: BundleKey): string[] => [repository, digest];

/** A bundle that is finished takes no more parts. */
const ADD_PART = `WITH bundle AS (
    INSERT INTO countersign.bundles VALUES ($1, $2, now())
    ON CONFLICT (repository, digest) DO UPDATE SET used_at = now() RETURNING bytes
  ) INSERT INTO countersign.bundle_parts SELECT $1, $2, $3, $4 FROM bundle WHERE bytes IS NULL ON CONFLICT DO NOTHING`;
const READ_PART = `SELECT content FROM countersign.bundle_parts WHERE ${KEY} AND part = $3`;
const FINISH = `UPDATE countersign.bundles SET bytes = $3, commits = $4, requires = $5, standalone = $6, sender = $7
  WHERE ${KEY} AND bytes IS NULL`;
const DISCARD = `DELETE FROM countersign.bundles WHERE ${KEY} AND bytes IS NULL`;
const REMOVE = `DELETE FROM countersign.bundles
  WHERE repository = $1 AND digest = coalesce($2, digest) AND ($3::text IS NULL OR sender = $3) RETURNING 1`;
const STORED = `SELECT coalesce(sum(coalesce(bytes, (
    SELECT sum(octet_length(content)) FROM countersign.bundle_parts WHERE repository = $1 AND digest = bundles.digest
  ))), 0)::float8 AS bytes FROM countersign.bundles WHERE repository = $1`;

const FIND = `WITH RECURSIVE
  own AS NOT MATERIALIZED (SELECT commits, requires FROM countersign.bundles WHERE repository = $1),
  found AS (
    UPDATE countersign.bundles SET used_at = now() WHERE repository = $1 AND commits && $2::text[]
    RETURNING commits, requires
  ),
  required (id) AS (
    SELECT unnest(requires) FROM found UNION SELECT unnest(requires) FROM required JOIN own ON commits @> ARRAY[id]
  )
  SELECT ARRAY(SELECT unnest(commits) FROM found INTERSECT SELECT unnest($2::text[])) AS held,
    ARRAY(SELECT id FROM required WHERE NOT EXISTS (SELECT FROM own WHERE commits @> ARRAY[id])) AS needs`;

const LIST = `SELECT digest, bytes, requires, standalone FROM countersign.bundles
  WHERE repository = $1 AND commits @> ARRAY[$2::text] ORDER BY used_at DESC LIMIT 10`;
const OF_CLAIM = `SELECT digest FROM countersign.bundles JOIN countersign.tasks USING (repository)
  WHERE id = $1 AND commits @> ARRAY[$2::text] ORDER BY used_at DESC LIMIT 1`;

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
  ), wanted (repository, id) AS (
    SELECT repository, unnest(ARRAY[state::json #>> '{repository,base}', state::json -> 'claims' -> -1 ->> 'commit'])
    FROM live JOIN countersign.tasks USING (id)
    UNION SELECT repository COLLATE "C", unnest(requires) FROM countersign.bundles WHERE used_at > now() - $1::interval
    UNION SELECT wanted.repository, unnest(requires) FROM wanted
      JOIN countersign.bundles ON bundles.repository = wanted.repository AND commits @> ARRAY[id]
  )
  DELETE FROM countersign.bundles
  WHERE used_at < now() - CASE WHEN bytes IS NULL THEN least($1, interval '1 day') ELSE $1 END
    AND repository = coalesce($2, repository)
    AND NOT EXISTS (SELECT FROM wanted WHERE wanted.repository = bundles.repository AND commits @> ARRAY[id])`;

export async function addPart(database: Connections, key: BundleKey, part: number, content: Buffer): Promise<void> {
  await database.query({ text: ADD_PART, values: [...keyOf(key), part, content] });
}

export const readPart = async (database: Connections, key: BundleKey, part: number): Promise<Buffer | undefined> =>
  (await database.query<{ content: Buffer }>({ text: READ_PART, values: [...keyOf(key), part] }))[0]?.content;

/** Up to the first that is missing. */
export async function* partsOf(database: Connections, key: BundleKey): AsyncGenerator<Buffer> {
  for (let part = 0; ; part++) {
    const content = await readPart(database, key, part);
    if (!content) return;
    yield content;
  }
}

export async function finishBundle(
  database: Connections,
  key: BundleKey,
  bundle: Bundle,
  { commits, sender }: { commits: string[]; sender?: string },
): Promise<void> {
  const { bytes, requires, standalone } = bundle;
  await database.query({ text: FINISH, values: [...keyOf(key), bytes, commits, requires, standalone, sender] });
}

export async function discardParts(database: Connections, key: BundleKey): Promise<void> {
  await database.query({ text: DISCARD, values: keyOf(key) });
}

export const removeBundles = async (
  database: Connections,
  { name, digest, sender }: Parsed<'remove_bundles'>,
): Promise<number> => (await database.query({ text: REMOVE, values: [name, digest, sender] })).length;

/** The parts of a bundle that is not finished count too. */
export const bundledBytes = async (database: Connections, repository: string): Promise<number> =>
  (await database.query<{ bytes: number }>({ text: STORED, values: [repository] }))[0]?.bytes ?? 0;

export async function findBundled(
  database: Connections,
  repository: string,
  commits: string[],
): Promise<Output<'find_bundled'>> {
  const [found] = await database.query({ text: FIND, values: [repository, commits] });
  return found as Output<'find_bundled'>;
}

export const bundlesWith = (database: Connections, repository: string, commit: string): Promise<Bundle[]> =>
  database.query<Bundle>({ text: LIST, values: [repository, commit] });

/** The digest of a bundle that holds this commit, in the task's repository. */
export const bundleOfClaim = async (
  database: Connections,
  taskId: string,
  commit: string,
): Promise<string | undefined> =>
  (await database.query<Bundle>({ name: 'bundle-of-claim', text: OF_CLAIM, values: [taskId, commit] }))[0]?.digest;

export async function forgetBundles(database: Connections, unusedFor: string, repository?: string): Promise<void> {
  await database.query({ text: FORGET, values: [unusedFor, repository] });
}
