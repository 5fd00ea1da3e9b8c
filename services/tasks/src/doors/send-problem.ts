import { limits } from '@countersign/contracts/limits';
import { Problem } from '@countersign/contracts/problem';
import type { FastifyReply } from 'fastify';
import { asProblem } from './as-problem';

/** Answers with an RFC 9457 problem, also for what Fastify itself refuses. */
export function sendProblem(reply: FastifyReply, error: Error & { statusCode?: number }): FastifyReply {
  const { details } = asProblem(error instanceof Problem ? error : (refusedByFastify(error) ?? error));
  if (details.retry_after) reply.header('retry-after', details.retry_after);
  if (details.status === 401) reply.header('www-authenticate', 'Bearer');
  return reply.code(details.status).type('application/problem+json').send(details);
}

function refusedByFastify({ statusCode = 500, message }: Error & { statusCode?: number }): Problem | undefined {
  if (statusCode === 413) return new Problem('E_TOO_LARGE', `A request body holds ${limits.httpBodyBytes} bytes.`);
  return statusCode < 500 ? new Problem('E_MALFORMED', message) : undefined;
}
