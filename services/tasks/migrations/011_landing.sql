-- Up Migration

-- The verified work that the reconciler follows onto a branch. A commit that came in a bundle is not at the repository's
-- URL, and a hook makes one at every turn.
CREATE INDEX tasks_to_follow ON countersign.tasks (repository, status_since)
  WHERE status = 'verified' AND repository IS NOT NULL AND state::json -> 'claims' -> -1 ->> 'bundle' IS NULL;
