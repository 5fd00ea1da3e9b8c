-- Up Migration

-- The claims that the events of each block settled. `took` is 4 × log2 of the milliseconds to the verdict.
CREATE TABLE countersign.verdict_counts (
  seconds integer,
  time timestamptz,
  claimant text COLLATE "C",
  took integer,
  claims integer NOT NULL,
  rejected integer NOT NULL,
  first_claims integer NOT NULL,
  first_verified integer NOT NULL,
  PRIMARY KEY (seconds, time, claimant, took)
);

-- All that Grafana's role can read. No view has an event's data, a step, an artifact or anything of a token.
CREATE SCHEMA countersign_views;

CREATE VIEW countersign_views.events AS
  SELECT position, time, type, task_id, actor FROM countersign.events;

CREATE VIEW countersign_views.tasks AS
  SELECT id, position, status, status_since, assigner, assignee, pool, repository, parent, plan,
    state::json ->> 'title' AS title, (state::json ->> 'strikes')::integer AS strikes
  FROM countersign.tasks;

CREATE VIEW countersign_views.claims AS
  SELECT task_id, number, claimant, team, pool, status, submitted_at, decided_at, verifier, approver,
    date_part('epoch', decided_at - submitted_at) AS seconds_to_verdict
  FROM countersign.claims;

CREATE VIEW countersign_views.refusals AS
  SELECT position, time, task_id, actor, finding ->> 'code' AS code, finding ->> 'rule' AS rule
  FROM countersign.events, json_array_elements(event::json #> '{data,findings}') AS finding
  WHERE type = 'claim.refused';

CREATE VIEW countersign_views.notices AS
  SELECT id, kind, task_id, open, (state::json ->> 'opened_at')::timestamptz AS opened_at,
    state::json #>> '{acknowledged,by}' AS acknowledged_by
  FROM countersign.notices;
