// Reading and removing the messages that wait in the stream of claims.
import { type Lane, poolConsumer, streams } from '@countersign/contracts/subjects';
import { isNotFound } from '@countersign/messaging/not-found';
import {
  type ConsumerInfo,
  JetStreamApiError,
  type JetStreamManager,
  type MsgRequest,
  type StoredMsg,
} from '@nats-io/jetstream';

/** The most messages that wait in a shared pool's queue, and so ahead of another project's next run. */
export const MOST_RELEASED = 16;

/** As many may wait as are running, so that no slot idles and an autoscaler sees that more workers are wanted. */
export const roomIn = ({
  num_pending,
  num_ack_pending,
}: Pick<ConsumerInfo, 'num_pending' | 'num_ack_pending'>): number =>
  Math.min(Math.max(1, num_ack_pending), MOST_RELEASED) - num_pending;

/** The oldest message on these subjects, from a sequence on. The client's types lack this request, which 2.9 has. */
export const nextQueued = (manager: JetStreamManager, next_by_subj: string, seq = 1): Promise<StoredMsg | null> =>
  manager.streams.getMessage(streams.claims, { next_by_subj, seq } as MsgRequest);

/** Answers whether it was still there. Of two replicas that want the same message, one hears that it was. */
export const removeQueued = (manager: JetStreamManager, { seq }: StoredMsg): Promise<boolean> =>
  manager.streams.deleteMessage(streams.claims, seq, false).catch((error: unknown) => {
    if (error instanceof JetStreamApiError) return false;
    throw error;
  });

/** A pool has none until it is opened. */
export const queueOf = (manager: JetStreamManager, pool: string, lane: Lane): Promise<ConsumerInfo | undefined> =>
  manager.consumers.info(streams.claims, poolConsumer(pool, lane)).catch((error: unknown) => {
    if (isNotFound(error)) return undefined;
    throw error;
  });
