import type { Fault } from '@countersign/contracts/record';
import { GENESIS_HASH, hashOf, type Head } from './chain';

/** The attributes that sort after `data` and `id` in an event's canonical text. */
export interface Trailer {
  prevhash: string;
  project?: string;
  sequence: string;
  subject?: string;
  time: string;
  type: string;
}

/** Reads only the end of the text, so that the cost does not grow with the event's data. */
function trailerOf(text: string): Partial<Trailer> {
  try {
    return JSON.parse(`{${text.slice(text.lastIndexOf(',"prevhash":"') + 1)}`) as Trailer;
  } catch {
    return {};
  }
}

export const fault = (kind: Fault['kind'], position: number, detail: string): Fault => ({ kind, position, detail });

/** Follows the chain one event at a time, and holds nothing but its head. */
export class ChainCheck {
  /** Of the event at `head`. */
  trailer: Partial<Trailer> = {};

  constructor(public head: Head = { position: 0, hash: GENESIS_HASH }) {}

  /** Takes the next event's text, and the hash stored beside it if there is one. Answers with what is wrong, if anything. */
  add(text: string, storedHash?: string): Fault | undefined {
    const position = this.head.position + 1;
    const hash = hashOf(text);
    const trailer = trailerOf(text);
    const sequence = Number(trailer.sequence);
    if (Number.isNaN(sequence)) return fault('edited', position, `The text at ${position} is not an event.`);
    if (sequence !== position)
      return fault('reordered', position, `Event ${sequence} stands where event ${position} belongs.`);
    if (hash !== (storedHash ?? hash)) return fault('edited', position, `Event ${position} does not match its hash.`);
    if (trailer.prevhash !== this.head.hash) {
      const earlier = Math.max(position - 1, 1);
      return fault('edited', earlier, `Event ${position} does not follow from the event before it.`);
    }
    this.head = { position, hash };
    this.trailer = trailer;
    return undefined;
  }
}
