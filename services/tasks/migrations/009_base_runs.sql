-- Up Migration

-- Both tables only spare work. Neither is part of the record, and either may be emptied at any time.

-- What a pool's workers have run, packed as they please. With the pool in the key, none can speak for another.
CREATE TABLE countersign.base_runs (
  pool text COLLATE "C",
  key text COLLATE "C",
  time timestamptz NOT NULL,
  content bytea NOT NULL,
  PRIMARY KEY (pool, key)
);
-- The worker has compressed it already.
ALTER TABLE countersign.base_runs ALTER content SET STORAGE EXTERNAL;

-- The bases that a pool was lately asked to run early, and the repository whose bundles it may read for that.
CREATE TABLE countersign.early_runs (
  pool text COLLATE "C",
  id text COLLATE "C",
  time timestamptz NOT NULL,
  repository text COLLATE "C" NOT NULL,
  PRIMARY KEY (pool, id)
);
