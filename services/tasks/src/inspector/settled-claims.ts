/** Times are counted in steps of a quarter of a doubling, whose middle is within 10% of both ends. */
export const STEPS_PER_DOUBLING = 4;

export const VERDICT_SUMS = ['claims', 'rejected', 'first_claims', 'first_verified'];

/** A row of `verdict_counts` for each of the agents' own claims that an event at these positions settled. */
export const settledClaims = (positions: string): string => `
  SELECT position, time, claimant, 1 AS claims, (NOT passed)::int AS rejected, first_claim::int AS first_claims,
    (first_claim AND passed)::int AS first_verified,
    floor(${STEPS_PER_DOUBLING} * ln(greatest(1, 1000 * seconds_to_verdict)) / ln(2::float))::int AS took
  FROM (
    SELECT position, time, task_id, type IN ('claim.verified', 'claim.approved') AS passed,
      (event::json #>> '{data,claim}')::int AS claim
    FROM countersign.events
    WHERE ${positions} AND type IN ('claim.verified', 'claim.approved', 'claim.rejected', 'claim.declined') OFFSET 0
  ) AS event, LATERAL (
    SELECT * FROM countersign_views.own_claims WHERE task_id = event.task_id AND number = event.claim OFFSET 0
  ) AS claim`;
