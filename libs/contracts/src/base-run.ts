/** A system library, or a service that a step is lent, can change under an unchanged base. */
export const BASE_RUN_SECONDS = 6 * 3600;
/** How many a worker keeps on disk, and a pool in Postgres. */
export const MOST_BASE_RUNS = 2000;
