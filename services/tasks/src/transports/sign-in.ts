import type { Output } from '@countersign/contracts/operations';
import { parse } from '@countersign/contracts/parse';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyError, FastifyInstance } from 'fastify';
import { z } from 'zod';
import { Authenticator } from '../access/authenticator';
import { type Call, Handles } from '../operations/handles';
import { PublicUrl } from './public-url';
import { sendProblem } from './send-problem';
import { sessionIn, Sessions } from '../access/sessions';

const Proof = z.union([z.strictObject({ link: z.string() }), z.strictObject({ token: z.string() })]);

/**
 * Trades a link or a token for a session, which the page sends as its bearer. It is no cookie: so no other site can
 * make a browser use it, and no other server on the same host, such as an agent's on another port, ever receives it.
 */
@Injectable()
export class SignIn implements OnModuleInit {
  constructor(
    private readonly host: HttpAdapterHost,
    private readonly authenticator: Authenticator,
    private readonly sessions: Sessions,
    private readonly publicUrl: PublicUrl,
  ) {}

  onModuleInit(): void {
    this.host.httpAdapter.getInstance<FastifyInstance>().register(async (door) => {
      door.setErrorHandler((error: FastifyError, _, reply) => sendProblem(reply, error));
      door.post('/session', { bodyLimit: 4096 }, async ({ body }, reply) => {
        const proof = parse(Proof, body);
        const identity = await ('link' in proof
          ? this.authenticator.link(proof.link)
          : this.authenticator.token(proof.token.trim()));
        return reply
          .code(201)
          .header('cache-control', 'no-store')
          .send(await this.sessions.open('session', identity));
      });
      door.delete('/session', async ({ headers }) => {
        await this.sessions.end(sessionIn(headers.authorization) ?? '');
        return {};
      });
    });
  }

  /** The secret is in the fragment, which reaches no proxy's log and no chat's link preview. */
  @Handles('create_sign_in_link')
  async createLink(_: unknown, { caller }: Call): Promise<Output<'create_sign_in_link'>> {
    const { secret, expires_at } = await this.sessions.open('link', caller);
    return { url: this.publicUrl.of(`/#/sign-in?link=${secret}`), expires_at };
  }
}
