-- Up Migration

-- Git bundles are not part of the record, which has only their digests, so they can be deleted.
-- They can be sent under a name that is not registered yet, so only the project in the key keeps two senders apart.
CREATE TABLE countersign.bundles (
  project text COLLATE "C",
  repository text COLLATE "C",
  digest text COLLATE "C",
  used_at timestamptz NOT NULL,
  -- The rest is null until all parts have come.
  bytes integer,
  commits text[],
  requires text[],
  standalone boolean,
  sender text,
  PRIMARY KEY (project, repository, digest)
);
CREATE INDEX bundles_by_commit ON countersign.bundles USING gin (commits);

CREATE TABLE countersign.bundle_parts (
  project text COLLATE "C",
  repository text COLLATE "C",
  digest text COLLATE "C",
  part integer,
  content bytea NOT NULL,
  PRIMARY KEY (project, repository, digest, part),
  FOREIGN KEY (project, repository, digest) REFERENCES countersign.bundles ON DELETE CASCADE
);
-- Git has compressed it already.
ALTER TABLE countersign.bundle_parts ALTER content SET STORAGE EXTERNAL;

-- The repository whose bundles the trial's pool may read.
ALTER TABLE countersign.trials ADD repository text COLLATE "C";

-- A verdict is looked up by the tree that was judged, and by the commit that was claimed. These are no `#>>`
-- paths, since Postgres 15 counts the -1 in one from the end of the first array that it meets.
CREATE INDEX tasks_by_tree ON countersign.tasks ((state::json -> 'claims' -> -1 -> 'result' ->> 'tree'))
  WHERE status = 'verified' AND repository IS NOT NULL;
CREATE INDEX tasks_by_commit ON countersign.tasks ((state::json -> 'claims' -> -1 ->> 'commit'))
  WHERE status = 'verified' AND repository IS NOT NULL;
