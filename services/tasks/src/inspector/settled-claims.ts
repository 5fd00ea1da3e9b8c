/** Times are counted in steps of a quarter of a doubling, whose middle is within 10% of both ends. */
const STEPS_PER_DOUBLING = 4;

export const VERDICT_SUMS = ['claims', 'rejected', 'first_claims', 'first_verified'];

/** A row of `verdict_counts` for each claim that an event at these positions settled. */
export const settledClaims = (positions: string): string => `
  SELECT position, time, claimant, 1 AS claims, (NOT passed)::int AS rejected, (number = 1)::int AS first_claims,
    (number = 1 AND passed)::int AS first_verified,
    floor(${STEPS_PER_DOUBLING} * ln(greatest(1, 1000 * date_part('epoch', decided_at - submitted_at))) / ln(2::float))::int AS took
  FROM (
    SELECT position, time, task_id, type IN ('claim.verified', 'claim.approved') AS passed,
      (event::json #>> '{data,claim}')::int AS claim
    FROM countersign.events
    WHERE ${positions} AND type IN ('claim.verified', 'claim.approved', 'claim.rejected', 'claim.declined') OFFSET 0
  ) AS event, LATERAL (
    SELECT * FROM countersign.claims WHERE task_id = event.task_id AND number = event.claim OFFSET 0
  ) AS claim`;

export interface Took {
  took: number;
  claims: number;
}

/** `steps` are in ascending order. */
export function quantileSeconds(steps: Took[], share: number): number {
  let left = share * steps.reduce((total, { claims }) => total + claims, 0);
  const { took = 0 } = steps.find(({ claims }) => (left -= claims) <= 0) ?? {};
  return Number((2 ** ((took + 0.5) / STEPS_PER_DOUBLING) / 1000).toPrecision(3));
}
