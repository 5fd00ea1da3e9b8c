import type { Identity } from '@countersign/contracts/actor';
import { Problem } from '@countersign/contracts/problem';
import { type Call, createServer } from '@countersign/mcp/server';
import { createMcpHandler, localhostAllowedOrigins, validateOriginHeader } from '@modelcontextprotocol/server';
import { Injectable, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { Authenticator } from '../access/authenticator';
import { Calls } from '../access/calls';
import { guardRoutes } from './guard-routes';
import { hangUpOf } from './hang-up';

/** MCP over streamable HTTP. It keeps no sessions, so any replica can answer any request. */
@Injectable()
export class McpDoor implements OnModuleInit, OnModuleDestroy {
  private readonly handler = createMcpHandler(({ authInfo }) => {
    const { workGate, ...from } = authInfo?.extra as { identity: Identity; hungUp(): AbortSignal; workGate: boolean };
    const call: Call = (operation, input) => this.calls.run({ operation, input, ...from });
    return createServer(call, { workGate });
  });

  constructor(
    private readonly host: HttpAdapterHost,
    private readonly authenticator: Authenticator,
    private readonly calls: Calls,
  ) {}

  onModuleInit(): void {
    this.host.httpAdapter.getInstance<FastifyInstance>().register(async (door) => this.mount(door));
  }

  onModuleDestroy(): Promise<void> {
    return this.handler.close();
  }

  private mount(door: FastifyInstance): void {
    door.addHook('onRequest', async (request) => {
      if (!validateOriginHeader(request.headers.origin, localhostAllowedOrigins()).ok)
        throw new Problem('E_FORBIDDEN', 'A web page from another host cannot call /mcp.');
    });
    guardRoutes(door, this.authenticator, this.calls.heldInput);
    door.route({
      method: ['GET', 'POST', 'DELETE'],
      url: '/mcp',
      handler: (request, reply) => this.answer(request, reply),
    });
  }

  private answer({ method, headers, body, identity, query }: FastifyRequest, reply: FastifyReply): Promise<Response> {
    const request = new Request('http://localhost/mcp', { method, headers: headers as Record<string, string> });
    const workGate = (query as { work_gate?: string }).work_gate !== 'off';
    const extra = { identity, hungUp: () => hangUpOf(reply), workGate };
    const authInfo = { token: '', clientId: identity.name, scopes: [], extra };
    return this.handler.fetch(request, { parsedBody: body, authInfo });
  }
}
