-- Up Migration

-- The rare events that make a claim no first claim: one that the reconciler filed, and a task born with strikes.
DROP INDEX IF EXISTS countersign.events_filed_by_reconciler;
CREATE INDEX events_against_first_claim ON countersign.events (task_id)
  WHERE (type = 'claim.submitted' AND actor = 'service:reconciler')
    OR (type = 'task.created' AND strpos(event, '"strikes":0') = 0);

-- A claim that the reconciler filed was not the agent's word, so it counts for no agent.
CREATE VIEW countersign_views.filed_claims AS
  SELECT task_id, (event::json #>> '{data,claim}')::integer AS number, time
  FROM countersign.events WHERE type = 'claim.submitted' AND actor = 'service:reconciler';

-- The agents' own claims. A first claim is a decided one with no strike before it in its lineage, and the first-pass rate
-- is the share of first claims that were verified.
CREATE VIEW countersign_views.own_claims AS
  WITH own AS NOT MATERIALIZED (
    SELECT * FROM countersign_views.claims WHERE NOT EXISTS (
      SELECT FROM countersign_views.filed_claims WHERE (task_id, number) = (claims.task_id, claims.number))
  )
  SELECT *, status IN ('verified', 'rejected')
    AND (number = 1 OR NOT EXISTS (
      SELECT FROM own WHERE task_id = claim.task_id AND number < claim.number AND status = 'rejected'))
    AND NOT EXISTS (
      SELECT FROM countersign.events
      WHERE task_id = claim.task_id AND type = 'task.created' AND strpos(event, '"strikes":0') = 0) AS first_claim
  FROM own AS claim;

-- A plan or a parent can have very many tasks, so these too give a list its page in order.
DROP INDEX IF EXISTS countersign.tasks_by_parent, countersign.tasks_by_plan;
CREATE INDEX tasks_by_parent ON countersign.tasks (parent, status, position) WHERE parent IS NOT NULL;
CREATE INDEX tasks_by_plan ON countersign.tasks (plan, status, position) WHERE plan IS NOT NULL;
