import { subjects } from '@countersign/contracts/subjects';
import type { Msg, NatsConnection } from '@nats-io/transport-node';

/**
 * Calls back at each event of this type, in any project. It only saves the wait for the next poll: an event is missed while
 * the connection is down, and may come twice. Of those who name the same `queue`, one hears each.
 */
export function hearEvents(
  nats: NatsConnection,
  type: string,
  onEvent: (taskId: string, message: Msg) => void,
  queue?: string,
): void {
  const callback = (error: Error | null, message: Msg): void =>
    void (error ?? onEvent(message.subject.slice(message.subject.lastIndexOf('.') + 1), message));
  for (const subject of [subjects.event(type, '*'), subjects.projectEvent('*', type, '*')])
    nats.subscribe(subject, { queue, callback });
}
