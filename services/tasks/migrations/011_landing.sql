-- Up Migration

-- The verified work that the reconciler follows onto a branch. A commit that came in a bundle is not at the repository's
-- URL, and a hook makes one at every turn.
CREATE INDEX tasks_to_follow ON countersign.tasks (repository, status_since)
  WHERE status = 'verified' AND repository IS NOT NULL AND state::json -> 'claims' -> -1 ->> 'bundle' IS NULL;

-- A task of any status that has ended can have a successor, through which a roll-up counts it.
ALTER TABLE countersign.tasks ADD COLUMN superseded_by text COLLATE "C";
UPDATE countersign.tasks SET superseded_by = state::json ->> 'superseded_by'
  WHERE id IN (SELECT task_id FROM countersign.events WHERE type = 'task.superseded');
CREATE INDEX tasks_superseded ON countersign.tasks (plan) WHERE plan IS NOT NULL AND superseded_by IS NOT NULL;

-- What has become of verified work that is followed onto a branch: see `landingOf`. No other task pays for its indexes.
ALTER TABLE countersign.tasks ADD COLUMN landing text COLLATE "C";
UPDATE countersign.tasks SET landing = 'unlanded'
  WHERE status = 'verified' AND repository IS NOT NULL AND superseded_by IS NULL
    AND state::json #>> '{claims,-1,result,base}' IS NOT NULL
    AND state::json #>> '{claims,-1,result,changed_files}' IS DISTINCT FROM '[]';
CREATE INDEX tasks_by_repository_landing ON countersign.tasks (repository, landing, position) WHERE landing IS NOT NULL;

-- How far the reconciler has followed each repository. Without its row, a repository's work is only compared again.
CREATE TABLE countersign.bookmarks (repository text COLLATE "C" PRIMARY KEY, bookmark json NOT NULL);
