import type { FastifyReply } from 'fastify';

/** A signal that the caller's connection has closed. */
export function hangUpOf({ raw }: FastifyReply): AbortSignal {
  if (raw.destroyed || raw.socket?.destroyed) return AbortSignal.abort();
  const closed = new AbortController();
  raw.once('close', () => closed.abort());
  return closed.signal;
}
