-- Up Migration

-- When each token was last presented. It decides nothing, so it is no part of the record.
CREATE TABLE countersign.token_uses (
  token_id text COLLATE "C" PRIMARY KEY,
  used_at timestamptz NOT NULL
);
