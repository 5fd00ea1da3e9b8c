-- Up Migration

-- A claim that only a reviewer's verdict can move on. Any other claimed task waits for its pool.
ALTER TABLE countersign.tasks ADD COLUMN awaits_review boolean NOT NULL DEFAULT false;
CREATE INDEX tasks_awaiting_review ON countersign.tasks (position) WHERE awaits_review;

ALTER TABLE countersign.notices
  ADD COLUMN pool text COLLATE "C" GENERATED ALWAYS AS (state::json ->> 'pool') STORED,
  ADD COLUMN acknowledged boolean NOT NULL GENERATED ALWAYS AS (state::jsonb ? 'acknowledged') STORED,
  ADD COLUMN recipients jsonb NOT NULL
    GENERATED ALWAYS AS (jsonb_path_query_array(state::jsonb, '$.levels[*].recipients[*]')) STORED,
  -- Not routed yet, or routed past the last person who could hear of it.
  ADD COLUMN unrouted boolean NOT NULL
    GENERATED ALWAYS AS (coalesce(state::jsonb #> '{levels,-1,recipients}', '[]') = '[]') STORED,
  ADD COLUMN undelivered boolean NOT NULL
    GENERATED ALWAYS AS (state::jsonb @? '$.deliveries[*] ? (@.status == "failed")') STORED;
CREATE INDEX notices_by_recipient ON countersign.notices USING gin (recipients) WHERE open;
CREATE INDEX notices_unrouted ON countersign.notices (position) WHERE open AND unrouted;
CREATE INDEX notices_undelivered ON countersign.notices (position) WHERE undelivered;
CREATE INDEX notices_by_task ON countersign.notices (task_id, kind) WHERE open OR kind = 'deadline';
CREATE INDEX notices_by_pool ON countersign.notices (pool, position) WHERE pool IS NOT NULL;

-- For the report. Both kinds of event are rare, and without these it would read every event of their types.
CREATE INDEX events_filed_by_reconciler ON countersign.events (position)
  WHERE type = 'claim.submitted' AND actor = 'service:reconciler';
CREATE INDEX events_with_unverifiable ON countersign.events (position)
  WHERE type IN ('run.finished', 'claim.verified', 'claim.held', 'claim.rejected')
    AND strpos(event, '"status":"unverifiable"') > 0;
