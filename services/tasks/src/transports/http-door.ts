import type { Operation, Operations } from '@countersign/contracts/operation';
import { operations } from '@countersign/contracts/operations';
import { Problem } from '@countersign/contracts/problem';
import { invalid } from '@countersign/domain/decision';
import { CallKey } from '@countersign/messaging/envelope';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import { Replica } from '../log/replica';
import { Authenticator } from '../access/authenticator';
import { Calls } from '../access/calls';
import { EventStream } from './event-stream';
import { guardRoutes } from './guard-routes';
import { hangUpOf } from './hang-up';
import { fromQueryString } from './query-string';
import { sendProblem } from './send-problem';

/** Serves each operation's route on Fastify itself: Nest's request pipeline would cost 30% of the throughput. */
@Injectable()
export class HttpDoor implements OnModuleInit {
  constructor(
    private readonly host: HttpAdapterHost,
    private readonly authenticator: Authenticator,
    private readonly calls: Calls,
    private readonly replica: Replica,
    private readonly eventStream: EventStream,
  ) {}

  onModuleInit(): void {
    this.host.httpAdapter.getInstance<FastifyInstance>().register(async (api) => this.mount(api), { prefix: '/v1' });
  }

  private mount(api: FastifyInstance): void {
    guardRoutes(api, this.authenticator, this.calls.heldInput);
    api.setNotFoundHandler(({ method, url }, reply) =>
      sendProblem(
        reply,
        new Problem('E_NOT_FOUND', `There is no ${method} ${url}. /openapi.json lists what there is.`),
      ),
    );

    api.get('/events/stream', (request, reply) => this.eventStream.serve(request, reply));
    for (const [name, operation] of Object.entries(operations as Operations)) {
      const [method, path] = operation.route?.split(' /v1') ?? [];
      if (!method || !path) continue;
      api.route({
        method,
        url: path.replace(/\{(\w+)\}/g, ':$1'),
        handler: async (request, reply) => {
          const { identity, headers } = request;
          const [key, traceparent] = [keyOf(request), headers.traceparent as string | undefined];
          const result = await this.calls.run({
            operation: name,
            input: inputOf(operation, request),
            identity,
            key,
            traceparent,
            hungUp: () => hangUpOf(reply),
          });
          if (result === null) return reply.code(204).send();
          return reply
            .code(operation.status ?? 200)
            .type('application/json; charset=utf-8')
            .send(this.replica.json(result));
        },
      });
    }
  }
}

function inputOf({ input }: Operation, { params, query, body = {} }: FastifyRequest): object {
  if (typeof body !== 'object' || body === null || Array.isArray(body))
    throw new Problem('E_MALFORMED', 'The body must be a JSON object.');
  for (const [field, value] of Object.entries(params as object)) {
    if (field in body && body[field as keyof object] !== value)
      invalid(`/${field}`, 'differs from the one in the path');
  }
  return { ...fromQueryString(input, query as object), ...body, ...(params as object) };
}

function keyOf({ headers }: FastifyRequest): string | undefined {
  const key = headers['idempotency-key'];
  if (key === undefined) return undefined;
  const { data, error } = CallKey.safeParse(key);
  if (error) throw new Problem('E_MALFORMED', `Idempotency-Key ${error.issues[0]?.message}.`);
  return data;
}
