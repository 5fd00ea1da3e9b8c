-- Up Migration

-- The tasks for which the reconciler looks for evidence. The status is tested first, and a task that goes straight from
-- created to claimed never has either of these, so the shortest lifecycle pays nothing for this index.
CREATE INDEX tasks_watched ON countersign.tasks (position)
  WHERE status IN ('blocked', 'in_progress') AND (repository IS NOT NULL OR state LIKE '%"artifact":%');
