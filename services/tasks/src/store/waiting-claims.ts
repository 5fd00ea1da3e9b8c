/** How many claims wait for each pool. Any other claimed task waits for a reviewer. */
export const WAITING_BY_POOL = `SELECT pool, count(*) AS claims FROM countersign.tasks
  WHERE status = 'claimed' AND NOT awaits_review GROUP BY pool`;
