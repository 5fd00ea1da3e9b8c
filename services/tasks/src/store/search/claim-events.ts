// Which claim an event is about. An event names its claim by number at most, so the rest is looked up as it is read.

const NUMBERED = `(event::json #>> '{data,claim}')::int`;
const OPERATION = `event::json #>> '{data,operation}'`;

const CLAIMS_BEFORE = `(SELECT count(*)::int FROM events AS earlier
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
    SELECT claimant FROM claims WHERE task_id = events.task_id AND number = ${CLAIM_NUMBER}) END`;

const SAID_DONE = `'claim.submitted', 'claim.refused'`;
export const PASSED = `'claim.verified', 'claim.approved'`;
export const FAILED = `'claim.rejected', 'claim.declined'`;

/**
 * Of the events that meet a condition, those that the figures count: the agents' own claims, their verdicts, and the
 * gates' refusals. `time` is when the claim was made. A verdict has a `judge` and the milliseconds that it `took`.
 * This runs for every claim, so only a verdict is parsed and looked up: doing so for all cost twice as much.
 */
export const reportedEvents = (where: string): string => `
  SELECT position, project, coalesce(submitted_at, time) AS time, type, task_id, actor, event, coalesce(claimant, actor) AS claimant,
    CASE WHEN type = 'claim.submitted' THEN split_part(split_part(event, '"team":"', 2), '"', 1) ELSE coalesce(team, '') END AS team,
    type <> 'claim.held' AND coalesce(first_claim, false) AS first,
    CASE WHEN type IN ('claim.verified', 'claim.held', 'claim.rejected') THEN
      CASE WHEN actor LIKE 'verifier:%' THEN 'pool' ELSE 'reviewer' END END AS judge,
    greatest(0, round(1000 * date_part('epoch', time - submitted_at)))::numeric AS took
  FROM (
    SELECT position, project, time, type, task_id, actor, event, CASE WHEN type NOT IN (${SAID_DONE}) THEN ${NUMBERED} END AS claim
    FROM events
    WHERE ${where} AND type IN (${SAID_DONE}, ${PASSED}, ${FAILED}, 'claim.held') OFFSET 0
  ) AS events LEFT JOIN LATERAL (
    SELECT submitted_at, claimant, team, first_claim FROM own_claims
    WHERE events.claim IS NOT NULL AND task_id = events.task_id AND number = events.claim OFFSET 0
  ) AS claim ON true
  WHERE claimant IS NOT NULL OR (type IN (${SAID_DONE}) AND actor <> 'service:reconciler')`;

/** `took`, to two significant digits. */
export const ROUNDED_TOOK = 'round(took, 2 - length(took::text))::bigint';
