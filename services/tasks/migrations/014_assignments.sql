-- Up Migration

-- `labels` are separated by spaces. `lease_ends` is as the log has it: a later heartbeat puts it off.
ALTER TABLE countersign.tasks
  ADD COLUMN priority integer,
  ADD COLUMN labels text COLLATE "C",
  ADD COLUMN lease_ends timestamptz;

-- A task that is born assigned and has no labels is never in any of these.
CREATE INDEX tasks_in_queue ON countersign.tasks (project, coalesce(priority, 0) DESC, position)
  WHERE status = 'pending' AND ready;
CREATE INDEX tasks_by_label ON countersign.tasks USING gin (string_to_array(labels, ' ')) WHERE labels IS NOT NULL;
CREATE INDEX tasks_by_lease ON countersign.tasks (lease_ends) WHERE lease_ends IS NOT NULL;
