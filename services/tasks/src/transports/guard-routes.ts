import type { Identity } from '@countersign/contracts/actor';
import type { FastifyError, FastifyInstance } from 'fastify';
import type { Authenticator } from '../access/authenticator';
import type { HeldInput } from '../access/held-input';
import { holdBody } from './hold-body';
import { parseJson } from './json';
import { sendProblem } from './send-problem';

declare module 'fastify' {
  interface FastifyRequest {
    identity: Identity;
  }
}

/** Gives each route of a door a known caller, a body of JSON that there is room for, and problems for errors. */
export function guardRoutes(door: FastifyInstance, authenticator: Authenticator, heldInput: HeldInput): void {
  door.decorateRequest('identity');
  // Before the body is read, so that a stranger cannot make the service hold one.
  door.addHook('onRequest', async (request) => {
    request.identity = await authenticator.bearer(request.headers.authorization);
  });
  door.addHook('preParsing', holdBody(heldInput));
  door.removeAllContentTypeParsers();
  door.addContentTypeParser('*', { parseAs: 'buffer' }, async (_: unknown, body: Buffer) =>
    body.length > 0 ? parseJson(body) : undefined,
  );
  door.setErrorHandler((error: FastifyError, _, reply) => sendProblem(reply, error));
}
