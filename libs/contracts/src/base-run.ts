import type { Dispatch, DispatchedRepository } from './run';

/** A system library, or a service that a step is lent, can change under an unchanged base. */
export const BASE_RUN_SECONDS = 6 * 3600;
/** How many a worker keeps on disk, and a pool in Postgres. */
export const MOST_BASE_RUNS = 2000;
/** A larger one is not shared, since it must fit in one NATS message. */
export const SHARED_RUN_BYTES = 512 * 1024;

/** A base on which a claim is expected, as a verifier worker hears of it. It has no hidden step. */
export interface EarlyRun extends Pick<Dispatch, 'project' | 'steps' | 'bundled'> {
  id: string;
  repository: DispatchedRepository;
}
