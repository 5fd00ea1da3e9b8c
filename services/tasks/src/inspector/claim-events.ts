// Which claim an event is about. An event names its claim by number at most, so the rest is looked up as it is read.

const NUMBERED = `(event::json #>> '{data,claim}')::int`;
const OPERATION = `event::json #>> '{data,operation}'`;

const CLAIMS_BEFORE = `(SELECT count(*)::int FROM countersign.events AS earlier
  WHERE earlier.task_id = events.task_id AND earlier.position < events.position AND earlier.type = 'claim.submitted')`;

/** An agent said "done", and no claim came of it. */
const IS_ATTEMPT = `(type = 'claim.refused' OR (type = 'command.refused' AND ${OPERATION} = 'claim_done'))`;

/** The number of the claim that a row of `events` is about. A refused attempt goes with the claim that followed it. */
export const CLAIM_NUMBER = `CASE
  WHEN ${IS_ATTEMPT} THEN ${CLAIMS_BEFORE} + 1
  WHEN type = 'command.refused' AND ${OPERATION} IN ('verify', 'approve') THEN ${CLAIMS_BEFORE}
  WHEN type LIKE 'claim.%' OR type LIKE 'run.%' THEN ${NUMBERED} END`;

/** Whose claim a row of `events` is about, or NULL. */
export const CLAIMANT = `CASE
  WHEN ${IS_ATTEMPT} THEN actor
  WHEN type LIKE 'claim.%' OR type LIKE 'run.%' OR type = 'command.refused' THEN (
    SELECT claimant FROM countersign.claims WHERE task_id = events.task_id AND number = ${CLAIM_NUMBER}) END`;

export const PASSED = `('claim.verified', 'claim.approved')`;
export const FAILED = `('claim.rejected', 'claim.declined')`;

/**
 * Of the events that meet a condition, those that the figures count: the agents' own claims, their verdicts, and the
 * gates' refusals. `time` is when the claim was made. A verdict has a `judge` and the milliseconds that it `took`.
 */
export const reportedEvents = (where: string): string => `
  SELECT position, claim.time, type, task_id, actor, event, claimant, coalesce(team, '') AS team, first,
    CASE WHEN type IN ('claim.verified', 'claim.held', 'claim.rejected') THEN
      CASE WHEN event::json #>> '{data,by}' LIKE 'verifier:%' THEN 'pool' ELSE 'reviewer' END END AS judge,
    greatest(0, round(1000 * date_part('epoch', events.time - claim.time)))::numeric AS took
  FROM (
    SELECT position, time, type, task_id, actor, event, ${NUMBERED} AS claim FROM countersign.events
    WHERE ${where} AND type IN ('claim.submitted', 'claim.refused', 'claim.held', 'claim.verified', 'claim.approved',
      'claim.rejected', 'claim.declined') OFFSET 0
  ) AS events, LATERAL (
    SELECT submitted_at AS time, claimant, team, (type IN ${PASSED} OR type IN ${FAILED}) AND first_claim AS first
    FROM countersign_views.own_claims WHERE task_id = events.task_id AND number = events.claim
    UNION ALL SELECT events.time, actor, NULL, false WHERE type = 'claim.refused' OFFSET 0
  ) AS claim`;

/** `took`, to two significant digits. */
export const ROUNDED_TOOK = 'round(took, 2 - length(took::text))::bigint';
