-- Up Migration

-- A constant default rewrites no row, and puts all that is stored in the project `default`.
ALTER TABLE countersign.events ADD COLUMN project text COLLATE "C" NOT NULL DEFAULT 'default';
ALTER TABLE countersign.tasks ADD COLUMN project text COLLATE "C" NOT NULL DEFAULT 'default';
ALTER TABLE countersign.claims ADD COLUMN project text COLLATE "C" NOT NULL DEFAULT 'default';
ALTER TABLE countersign.notices ADD COLUMN project text COLLATE "C" NOT NULL DEFAULT 'default';

-- An installation with one project pays nothing for these, and only a statement that bounds the position can use them.
-- The planner takes a new project for empty, and would otherwise read all of it for each look-up of one task.
CREATE INDEX events_by_project ON countersign.events (project, position)
  WHERE project <> 'default' AND position > 0;
CREATE INDEX tasks_by_project ON countersign.tasks (project, status, position)
  WHERE project <> 'default' AND position > 0;
