-- Up Migration

-- A block has a row for each project that has events in it, and `size` counts those.
ALTER TABLE countersign.event_blocks
  ADD COLUMN project text COLLATE "C" NOT NULL DEFAULT 'default',
  ADD COLUMN size integer NOT NULL DEFAULT 1000,
  DROP CONSTRAINT event_blocks_pkey,
  ADD PRIMARY KEY (last, project);

ALTER TABLE countersign.event_counts
  ADD COLUMN project text COLLATE "C" NOT NULL DEFAULT 'default',
  DROP CONSTRAINT event_counts_pkey,
  ADD PRIMARY KEY (seconds, time, project, type, actor);

-- With the project in these indexes, a list passes over other projects' tasks, and a count is made, without reading a row.
DROP INDEX countersign.tasks_by_status, countersign.tasks_by_plan;
CREATE INDEX tasks_by_status ON countersign.tasks (status, position, project);
CREATE INDEX tasks_by_plan ON countersign.tasks (plan, status, position, project) WHERE plan IS NOT NULL;
CREATE INDEX tasks_by_landing ON countersign.tasks (landing, position, project) INCLUDE (id, status_since)
  WHERE landing IS NOT NULL;
CREATE INDEX tasks_by_plan_landing ON countersign.tasks (plan, landing, position, project)
  WHERE plan IS NOT NULL AND landing IS NOT NULL;

-- A claim that the reconciler filed was not the agent's word, so it counts for no agent.
CREATE VIEW countersign.filed_claims AS
  SELECT task_id, (event::json #>> '{data,claim}')::integer AS number, time, project
  FROM countersign.events WHERE type = 'claim.submitted' AND actor = 'service:reconciler';

-- The agents' own claims. A first claim is a decided one with no strike before it in its lineage, and the first-pass rate
-- is the share of first claims that were verified.
CREATE VIEW countersign.own_claims AS
  WITH own AS NOT MATERIALIZED (
    SELECT * FROM countersign.claims WHERE NOT EXISTS (
      SELECT FROM countersign.filed_claims WHERE (task_id, number) = (claims.task_id, claims.number))
  )
  SELECT *, status IN ('verified', 'rejected')
    AND (number = 1 OR NOT EXISTS (
      SELECT FROM own WHERE task_id = claim.task_id AND number < claim.number AND status = 'rejected'))
    AND NOT EXISTS (
      SELECT FROM countersign.events
      WHERE task_id = claim.task_id AND type = 'task.created' AND strpos(event, '"strikes":0') = 0) AS first_claim
  FROM own AS claim;

-- The projects that Grafana's views are held to, or NULL for a reader who sees all. The role `countersign_project_shop`
-- is held to `shop`, and so is whoever inherits from it. A superuser inherits from every role, and reads the tables anyway.
CREATE VIEW countersign.reader AS
  SELECT array_agg(substr(rolname, length('countersign_project_') + 1)) AS projects FROM pg_catalog.pg_roles
  WHERE starts_with(rolname, 'countersign_project_') AND pg_has_role(oid, 'USAGE')
    AND NOT has_table_privilege('countersign.events'::regclass::oid, 'SELECT');

-- Grafana's users write their own SQL. Without the barrier, a cast that fails could quote a row of another project.
CREATE OR REPLACE VIEW countersign_views.events WITH (security_barrier) AS
  SELECT position, time, type, task_id, actor, project FROM countersign.events
  WHERE coalesce(project = ANY((SELECT projects FROM countersign.reader)::text[]), true);

CREATE OR REPLACE VIEW countersign_views.tasks WITH (security_barrier) AS
  SELECT id, position, status, status_since, assigner, assignee, pool, repository, parent, plan,
    state::json ->> 'title' AS title, (state::json ->> 'strikes')::integer AS strikes, landing, superseded_by, project
  FROM countersign.tasks
  WHERE coalesce(project = ANY((SELECT projects FROM countersign.reader)::text[]), true);

CREATE OR REPLACE VIEW countersign_views.claims WITH (security_barrier) AS
  SELECT task_id, number, claimant, team, pool, status, submitted_at, decided_at, verifier, approver,
    date_part('epoch', decided_at - submitted_at) AS seconds_to_verdict, project
  FROM countersign.claims
  WHERE coalesce(project = ANY((SELECT projects FROM countersign.reader)::text[]), true);

CREATE OR REPLACE VIEW countersign_views.own_claims WITH (security_barrier) AS
  SELECT task_id, number, claimant, team, pool, status, submitted_at, decided_at, verifier, approver,
    date_part('epoch', decided_at - submitted_at) AS seconds_to_verdict, first_claim, project
  FROM countersign.own_claims
  WHERE coalesce(project = ANY((SELECT projects FROM countersign.reader)::text[]), true);

CREATE OR REPLACE VIEW countersign_views.filed_claims WITH (security_barrier) AS
  SELECT task_id, number, time, project FROM countersign.filed_claims
  WHERE coalesce(project = ANY((SELECT projects FROM countersign.reader)::text[]), true);

CREATE OR REPLACE VIEW countersign_views.refusals WITH (security_barrier) AS
  SELECT position, time, task_id, actor, finding ->> 'code' AS code, finding ->> 'rule' AS rule, project
  FROM countersign.events, json_array_elements(event::json #> '{data,findings}') AS finding
  WHERE type = 'claim.refused' AND coalesce(project = ANY((SELECT projects FROM countersign.reader)::text[]), true);

CREATE OR REPLACE VIEW countersign_views.notices WITH (security_barrier) AS
  SELECT id, kind, task_id, open, (state::json ->> 'opened_at')::timestamptz AS opened_at,
    state::json #>> '{acknowledged,by}' AS acknowledged_by, project
  FROM countersign.notices
  WHERE coalesce(project = ANY((SELECT projects FROM countersign.reader)::text[]), true);
