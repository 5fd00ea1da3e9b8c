import { finished, Transform } from 'node:stream';
import { limits } from '@countersign/contracts/limits';
import { Problem } from '@countersign/contracts/problem';
import type { preParsingHookHandler } from 'fastify';
import type { HeldInput } from '../access/held-input';

/** The bound on calls in flight is enough for bodies up to this size. */
const SMALL_BYTES = 4096;

/** Takes room for a body until it is answered: before it is read when it declares its length, and else as it comes. */
export const holdBody =
  (held: HeldInput): preParsingHookHandler =>
  ({ identity, headers }, reply, body, done) => {
    const declared = Number(headers['content-length'] ?? 0);
    const chunked = headers['transfer-encoding'] !== undefined;
    if (!chunked && (declared <= SMALL_BYTES || declared > limits.httpBodyBytes)) return done(null, body);

    let taken = 0;
    let answered = false;
    const take = (bytes: number): Problem | null => {
      if (answered) return null;
      const refusal = held.take(identity.name, bytes);
      if (!refusal) taken += bytes;
      return refusal ?? null;
    };
    finished(reply.raw, () => {
      answered = true;
      held.release(identity.name, taken);
    });
    if (!chunked) return done(take(declared), body);
    done(null, body.pipe(new Transform({ transform: (chunk: Buffer, _, next) => next(take(chunk.length), chunk) })));
  };
