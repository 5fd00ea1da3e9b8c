import { hash, randomUUID } from 'node:crypto';
import type { CloudEvent, DomainEvent } from '@countersign/contracts/event';
import { limits } from '@countersign/contracts/limits';
import { Problem } from '@countersign/contracts/problem';
import { DEFAULT_PROJECT } from '@countersign/contracts/project';
import { canonicalJson } from '@countersign/contracts/canonical-json';

/** The `prevhash` of the first event. */
export const GENESIS_HASH = '0'.repeat(64);

export interface Head {
  position: number;
  hash: string;
}

/** An event with the one text that is ever stored, hashed or published for it. */
export interface SealedEvent {
  event: DomainEvent;
  text: string;
  hash: string;
}

/** The text holds the previous event's hash, so this covers the whole log up to here. */
export const hashOf = (text: string | Uint8Array): string => hash('sha256', text);

export const sequenceOf = (position: number): string => String(position).padStart(16, '0');

export function seal(event: DomainEvent, prevhash: string, traceparent?: string): SealedEvent {
  const { type, project, subject, actor, time, position, data } = event;
  // These attributes are in canonical order as they stand, and sorting them anew would double the cost of an event.
  const trailer = JSON.stringify({
    id: randomUUID(),
    prevhash,
    project: project === DEFAULT_PROJECT ? undefined : project,
    schemaversion: 1,
    sequence: sequenceOf(position),
    source: 'countersign',
    specversion: '1.0',
    subject,
    time,
    traceparent,
    type,
  });
  const text = `{"actor":${JSON.stringify(actor)},"data":${canonicalJson(data)},${trailer.slice(1)}`;
  if (Buffer.byteLength(text) > limits.eventBytes) {
    throw new Problem(
      'E_TOO_LARGE',
      `The ${type} event would pass ${limits.eventBytes} bytes. Shorten its texts or lists.`,
    );
  }
  return { event, text, hash: hashOf(text) };
}

export function unseal(text: string): DomainEvent {
  const { type, project = DEFAULT_PROJECT, subject, actor, time, sequence, data } = JSON.parse(text) as CloudEvent;
  return { type, project, subject, actor, time, position: Number(sequence), data } as DomainEvent;
}
