import { limits } from '@countersign/contracts/limits';
import { Problem } from '@countersign/contracts/problem';
import { orchestratorUser, subjects } from '@countersign/contracts/subjects';
import { Batcher, ITEM_BYTES } from '@countersign/messaging/batcher';
import type { Outcome } from '@countersign/messaging/envelope';
import type { NatsConnection } from '@nats-io/transport-node';

/**
 * tasks may publish anywhere, so it must not be talked into answering on the subject of an event or a result. An
 * orchestrator with a user of its own is answered only in its own inbox, and nobody else is answered there.
 */
export function isInboxFor(user: string | undefined, subject = ''): boolean {
  if (!/^_INBOX(\.[^\s.*>]{1,100}){1,8}$/.test(subject)) return false;
  return user === undefined
    ? !subject.startsWith(subjects.inbox(orchestratorUser('')))
    : subject.startsWith(`${subjects.inbox(user)}.`);
}

/** Sends the outcomes of one message's calls as they become ready. Without an inbox, nobody wants them. */
export function repliesTo(
  nats: NatsConnection,
  inbox: string | undefined,
  jsonOf: (result: unknown) => string,
): (outcome: Outcome) => void {
  if (inbox === undefined) return () => {};
  const batcher = new Batcher<string>((outcomes) => nats.publish(inbox, `{"outcomes":[${outcomes.join(',')}]}`));
  return (outcome) => {
    let json =
      'result' in outcome
        ? `{"id":${JSON.stringify(outcome.id)},"result":${jsonOf(outcome.result)}}`
        : JSON.stringify(outcome);
    let bytes = Buffer.byteLength(json);
    if (bytes > ITEM_BYTES) {
      const detail = `The call was carried out, but its answer passes the ${limits.natsMessageBytes} bytes of a NATS message. Read it over HTTP.`;
      json = JSON.stringify({ id: outcome.id, problem: new Problem('E_TOO_LARGE', detail).details });
      bytes = Buffer.byteLength(json);
    }
    batcher.add(json, bytes);
  };
}
