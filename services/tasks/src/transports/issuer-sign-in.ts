import { parse } from '@countersign/contracts/parse';
import { Problem } from '@countersign/contracts/problem';
import { SignInAttempt } from '@countersign/contracts/sign-in';
import { notFound } from '@countersign/domain/decision';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyError, FastifyInstance } from 'fastify';
import { z } from 'zod';
import { Calls } from '../access/calls';
import { finishSignIn, portIn, startSignIn } from '../access/issuers/code-flow';
import type { Issuer } from '../access/issuers/issuer';
import { Issuers } from '../access/issuers/issuers';
import { PublicUrl } from './public-url';
import { sendProblem } from './send-problem';

const SIGN_IN_SECONDS = 12 * 3600;
const SMALL = { bodyLimit: 16_384 };
/** Added to an issuer's answer, to say at whose redirect URI it arrived. */
const ARRIVED_FOR = 'countersign_issuer';

const Start = SignInAttempt.omit({ verifier: true });
const Finish = z.strictObject({ attempt: SignInAttempt, answer: z.string() });

/**
 * Signs a person in at an issuer, for the inspector's page and the command line alike. The issuer knows one redirect URI,
 * which passes its answer on to whichever of the two began. That one trades it, with its attempt, for a token.
 */
@Injectable()
export class IssuerSignIn implements OnModuleInit {
  constructor(
    private readonly host: HttpAdapterHost,
    private readonly issuers: Issuers,
    private readonly calls: Calls,
    private readonly publicUrl: PublicUrl,
  ) {}

  onModuleInit(): void {
    const server = this.host.httpAdapter.getInstance<FastifyInstance>();
    server.register(async (door) => this.mount(door), { prefix: '/sign-in' });
  }

  private mount(door: FastifyInstance): void {
    door.setErrorHandler((error: FastifyError, _, reply) => sendProblem(reply, error));
    door.addHook('onRequest', async (_, reply) => void reply.header('cache-control', 'no-store'));
    door.get('/issuers', async () => ({ issuers: this.forPeople().map(({ settings }) => settings.name) }));
    door.post('/attempts', SMALL, async ({ body }) => {
      const { issuer, port } = parse(Start, body);
      return startSignIn(this.named(issuer), this.redirectUri(issuer), port);
    });
    door.get<{ Params: { issuer: string } }>('/:issuer/callback', async ({ params, url }, reply) => {
      const answer = new URL(url, 'http://any').searchParams;
      answer.set(ARRIVED_FOR, this.named(params.issuer).settings.name);
      const port = portIn(answer.get('state') ?? '');
      const toPage = this.publicUrl.of(`/#/sign-in?${new URLSearchParams({ answer: String(answer) })}`);
      return reply.redirect(port ? `http://127.0.0.1:${port}/?${answer}` : toPage, 303);
    });
    door.post('/tokens', SMALL, async ({ body }) => this.finish(parse(Finish, body)));
  }

  private async finish({ attempt, answer }: z.infer<typeof Finish>): Promise<unknown> {
    const issuer = this.named(attempt.issuer);
    const callback = new URL(this.redirectUri(attempt.issuer));
    callback.search = answer;
    // One issuer could otherwise send a person on to another, and be handed the code that the other gave.
    if (callback.searchParams.get(ARRIVED_FOR) !== attempt.issuer)
      throw new Problem('E_UNAUTHENTICATED', `The sign-in began at ${attempt.issuer}, and this is not its answer.`);
    const identity = await this.issuers.identify(
      issuer,
      await finishSignIn(issuer, attempt, callback),
      SIGN_IN_SECONDS,
    );
    return this.calls.run({ operation: 'exchange_token', input: {}, identity });
  }

  private forPeople(): Issuer[] {
    return this.issuers.all.filter(({ settings }) => settings.client_id !== undefined);
  }

  private named(name: string): Issuer {
    return (
      this.forPeople().find(({ settings }) => settings.name === name) ?? notFound(`No issuer ${name} signs people in.`)
    );
  }

  private redirectUri(issuer: string): string {
    return this.publicUrl.of(`/sign-in/${issuer}/callback`);
  }
}
