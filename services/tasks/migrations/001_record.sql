-- Up Migration

CREATE FUNCTION countersign.refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  RAISE EXCEPTION '% on countersign.% is not allowed: the record is append-only', TG_OP, TG_TABLE_NAME;
END $$;

-- `event` is the very text that was hashed; jsonb would reorder it. The columns beside it repeat parts of it for queries.
CREATE TABLE countersign.events (
  position bigint PRIMARY KEY CHECK (position > 0),
  time timestamptz NOT NULL,
  type text COLLATE "C" NOT NULL,
  task_id text COLLATE "C",
  actor text COLLATE "C" NOT NULL,
  hash text COLLATE "C" NOT NULL,
  event text NOT NULL
);
CREATE INDEX events_by_task ON countersign.events (task_id, position);
CREATE INDEX events_by_type ON countersign.events (type, position);
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON countersign.events
  FOR EACH STATEMENT EXECUTE FUNCTION countersign.refuse_change();

-- Logs, evidence and hidden steps, under the SHA-256 of their content.
CREATE TABLE countersign.artifacts (
  digest text COLLATE "C" PRIMARY KEY,
  content bytea NOT NULL
);
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON countersign.artifacts
  FOR EACH STATEMENT EXECUTE FUNCTION countersign.refuse_change();

CREATE TABLE countersign.idempotency_keys (
  actor text COLLATE "C",
  key text COLLATE "C",
  fingerprint text NOT NULL,
  outcome text NOT NULL,
  PRIMARY KEY (actor, key)
);

-- tasks, claims and notices are projections: written with their events, and rebuilt from them.
-- A state is rewritten with every event, so it is compressed only when it would not fit a page.
CREATE TABLE countersign.tasks (
  id text COLLATE "C" PRIMARY KEY,
  position bigint NOT NULL,
  status text COLLATE "C" NOT NULL,
  status_since timestamptz NOT NULL,
  assigner text COLLATE "C" NOT NULL,
  assignee text COLLATE "C",
  pool text COLLATE "C" NOT NULL,
  repository text COLLATE "C",
  parent text COLLATE "C",
  plan text COLLATE "C",
  ready boolean NOT NULL,
  deadline timestamptz,
  recheck_at timestamptz,
  state text NOT NULL
) WITH (toast_tuple_target = 8160);
CREATE INDEX tasks_by_status ON countersign.tasks (status, position);
CREATE INDEX tasks_by_assignee ON countersign.tasks (assignee, status, position) WHERE assignee IS NOT NULL;
CREATE INDEX tasks_by_assigner ON countersign.tasks (assigner, status, position);
CREATE INDEX tasks_by_pool ON countersign.tasks (pool, status, position) WHERE pool <> 'default';
CREATE INDEX tasks_by_repository ON countersign.tasks (repository, status, position) WHERE repository IS NOT NULL;
CREATE INDEX tasks_by_parent ON countersign.tasks (parent) WHERE parent IS NOT NULL;
CREATE INDEX tasks_by_plan ON countersign.tasks (plan) WHERE plan IS NOT NULL;
CREATE INDEX tasks_by_deadline ON countersign.tasks (deadline) WHERE deadline IS NOT NULL;
CREATE INDEX tasks_by_recheck ON countersign.tasks (recheck_at) WHERE recheck_at IS NOT NULL;

CREATE TABLE countersign.claims (
  task_id text COLLATE "C",
  number integer,
  claimant text COLLATE "C" NOT NULL,
  team text COLLATE "C",
  pool text COLLATE "C" NOT NULL,
  status text COLLATE "C" NOT NULL,
  submitted_at timestamptz NOT NULL,
  decided_at timestamptz,
  verifier text COLLATE "C",
  approver text COLLATE "C",
  PRIMARY KEY (task_id, number),
  CONSTRAINT no_self_verification CHECK (verifier IS DISTINCT FROM claimant AND approver IS DISTINCT FROM claimant),
  -- Without this, the check above would pass a verdict from nobody.
  CONSTRAINT verdict_has_verifier CHECK (status IN ('open', 'void') OR verifier IS NOT NULL)
);
CREATE TRIGGER fixed_claimant BEFORE UPDATE OF claimant ON countersign.claims
  FOR EACH STATEMENT EXECUTE FUNCTION countersign.refuse_change();

CREATE TABLE countersign.notices (
  id text COLLATE "C" PRIMARY KEY,
  position bigint NOT NULL,
  kind text COLLATE "C" NOT NULL,
  task_id text COLLATE "C",
  open boolean NOT NULL,
  state text NOT NULL
);
CREATE INDEX notices_open ON countersign.notices (position) WHERE open;

-- What follows is not part of the record: it says who is alive, and losing it costs only time.
CREATE TABLE countersign.heartbeats (
  task_id text COLLATE "C" PRIMARY KEY,
  time timestamptz NOT NULL
);

CREATE TABLE countersign.leases (
  name text PRIMARY KEY,
  holder text NOT NULL,
  expires_at timestamptz NOT NULL
);

-- A replica that keeps losing the race for the head advances this, and the winner then lets it go first.
CREATE SEQUENCE countersign.turns;
SELECT nextval('countersign.turns');
