import { JetStreamApiError } from '@nats-io/jetstream';

/** Whether JetStream said that a stream or a consumer does not exist, as opposed to not answering. */
export const isNotFound = (error: unknown): boolean => error instanceof JetStreamApiError && error.status === 404;
