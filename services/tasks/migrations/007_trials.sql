-- Up Migration

-- Neither table is part of the record, and old rows are deleted from both.

-- What each worker last said of a run or a trial. With the pool in the key, none can speak for another.
CREATE TABLE countersign.progress (
  pool text COLLATE "C",
  job text COLLATE "C",
  time timestamptz NOT NULL,
  progress json NOT NULL,
  PRIMARY KEY (pool, job)
);

CREATE TABLE countersign.trials (
  id text COLLATE "C" PRIMARY KEY,
  project text COLLATE "C" NOT NULL,
  pool text COLLATE "C" NOT NULL,
  fingerprint text,
  read_at timestamptz NOT NULL,
  ending json
);
