-- A link that a session asked for, and the session that the link opens, end with that session.
ALTER TABLE countersign.sessions ADD COLUMN parent text COLLATE "C" REFERENCES countersign.sessions ON DELETE CASCADE;
CREATE INDEX sessions_by_parent ON countersign.sessions (parent) WHERE parent IS NOT NULL;
