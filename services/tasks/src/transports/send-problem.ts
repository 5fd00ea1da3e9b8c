import { Problem } from '@countersign/contracts/problem';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { asProblem } from '../access/as-problem';

/** Answers with an RFC 9457 problem, also for what Fastify itself refuses. */
export function sendProblem(reply: FastifyReply, error: Error & { statusCode?: number }): FastifyReply {
  const { details } = asProblem(error instanceof Problem ? error : (refusedByFastify(error, reply.request) ?? error));
  if (details.retry_after) reply.header('retry-after', details.retry_after);
  if (details.status === 401) reply.header('www-authenticate', 'Bearer');
  return reply.code(details.status).type('application/problem+json').send(details);
}

function refusedByFastify(
  { statusCode = 500, message }: Error & { statusCode?: number },
  request: FastifyRequest,
): Problem | undefined {
  if (statusCode === 413) {
    const size = request.headers['content-length'];
    const limit = `A request body may hold at most ${request.routeOptions.bodyLimit} bytes`;
    return new Problem('E_TOO_LARGE', size ? `${limit}, and this one has ${size}.` : `${limit}.`);
  }
  return statusCode < 500 ? new Problem('E_MALFORMED', message) : undefined;
}
