-- Up Migration

-- Sign-in links and browser sessions, under the SHA-256 of their secret. Each stands for a token, and dies with it.
CREATE TABLE countersign.sessions (
  digest text COLLATE "C" PRIMARY KEY,
  kind text NOT NULL CHECK (kind IN ('link', 'session')),
  token_id text NOT NULL,
  expires_at timestamptz NOT NULL
);
CREATE INDEX sessions_by_expiry ON countersign.sessions (expires_at);

-- What follows is derived from the log in the background, so the append statement pays nothing for it.
-- A block is 1,000 events in a row. A search reads only the blocks that can hold a match.
CREATE TABLE countersign.event_blocks (
  last bigint PRIMARY KEY,
  earliest timestamptz NOT NULL,
  latest timestamptz NOT NULL,
  types text[] COLLATE "C" NOT NULL,
  actors text[] COLLATE "C" NOT NULL,
  -- Each word of the block once, in upper case. Null until it is indexed.
  words text COLLATE "C"
);
-- Ids and hashes do not compress, and every search would pay for unpacking them.
ALTER TABLE countersign.event_blocks ALTER words SET STORAGE EXTERNAL;
CREATE INDEX event_blocks_without_words ON countersign.event_blocks (last) WHERE words IS NULL;

-- The events of those blocks, counted in spans of several lengths.
CREATE TABLE countersign.event_counts (
  seconds integer,
  time timestamptz,
  type text COLLATE "C",
  actor text COLLATE "C",
  count integer NOT NULL,
  PRIMARY KEY (seconds, time, type, actor)
);
