-- Up Migration

-- Only a claim that names a commit pays for this index.
CREATE INDEX events_by_commit ON countersign.events (((event::json #>> '{data,commit}') COLLATE "C"))
  WHERE type IN ('claim.submitted', 'claim.refused') AND strpos(event, '"commit":"') > 0;

-- What follows is derived from the log in the background, also for the blocks that are there already.
ALTER TABLE countersign.event_blocks
  -- When the earliest claim was made that the block has a counted event of. Null until its claims are counted.
  ADD COLUMN claimed_from timestamptz,
  -- For each claimant, the positions of the events about its claims. Null until it is indexed, as `titles` is.
  ADD COLUMN claimants jsonb,
  -- A line for each task that was created: its id, and then its title in lower case.
  ADD COLUMN titles text COLLATE "C",
  -- Which of those lines can hold a word: see `title-signature.ts`.
  ADD COLUMN title_signature bit varying;
-- A search would otherwise pay for unpacking them all.
ALTER TABLE countersign.event_blocks ALTER titles SET STORAGE EXTERNAL, ALTER title_signature SET STORAGE EXTERNAL;
CREATE INDEX event_blocks_without_titles ON countersign.event_blocks (last) WHERE titles IS NULL;

-- The report and the inspector take their figures from these two tables. In both, `time` is when the claim was made.
DROP TABLE countersign.verdict_counts;

-- The events of the agents' own claims. `team` is empty for no team, and `firsts` counts those that settled a first claim.
CREATE TABLE countersign.claim_counts (
  seconds integer,
  time timestamptz,
  project text COLLATE "C",
  type text COLLATE "C",
  claimant text COLLATE "C",
  team text COLLATE "C",
  count integer NOT NULL,
  firsts integer NOT NULL,
  PRIMARY KEY (seconds, time, project, type, claimant, team)
);
-- A row with an empty claimant is the sum of the others, so that a chart need not read a row for each agent.
CREATE INDEX claim_counts_of_all ON countersign.claim_counts (seconds, time) WHERE claimant = '';

-- `took` is the milliseconds from a claim to its verdict, to two significant digits.
CREATE TABLE countersign.verdict_times (
  seconds integer,
  time timestamptz,
  project text COLLATE "C",
  judge text COLLATE "C",
  took bigint,
  count integer NOT NULL,
  PRIMARY KEY (seconds, time, project, judge, took)
);
