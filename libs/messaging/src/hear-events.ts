import { streams, subjects } from '@countersign/contracts/subjects';
import { DeliverPolicy, jetstream } from '@nats-io/jetstream';
import type { NatsConnection } from '@nats-io/transport-node';

const PULL_MS = 5000;

/**
 * Calls back with the task's id at each event of this type, until the signal or until the stream is lost. It only saves the
 * wait for the next poll. The server does the filtering: under load the stream carries 10,000 other events a second.
 */
export async function hearEvents(
  nats: NatsConnection,
  type: string,
  onEvent: (taskId?: string) => void,
  signal: AbortSignal,
): Promise<void> {
  const consumer = await jetstream(nats).consumers.get(streams.events, {
    filter_subjects: subjects.event(type, '*'),
    headers_only: true,
    deliver_policy: DeliverPolicy.New,
    inactive_threshold: 6 * PULL_MS,
  });
  const messages = await consumer.consume({
    callback: ({ subject }) => onEvent(subject.split('.').at(-1)),
    expires: PULL_MS,
    abort_on_missing_resource: true,
  });
  // Anything may have happened while nothing listened.
  onEvent();
  const stop = (): void => messages.stop();
  signal.addEventListener('abort', stop);
  if (signal.aborted) stop();
  // An ordered consumer would resume at its old sequence, which a stream that was created anew has not reached.
  for await (const { type } of messages.status())
    if (type === 'heartbeats_missed' || type === 'ordered_consumer_recreated') stop();
  signal.removeEventListener('abort', stop);
}
