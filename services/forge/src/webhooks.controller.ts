import { Problem } from '@countersign/contracts/problem';
import { Controller, HttpCode, HttpException, Param, Post, Req } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { Follower } from './follower';
import { webhooks } from './metrics';

@Controller('webhooks')
export class WebhooksController {
  constructor(private readonly follower: Follower) {}

  /** A forge keeps each answer for its admin to read, so the answer says what became of the webhook. */
  @Post(':forge')
  @HttpCode(202)
  async receive(@Param('forge') name: string, @Req() { headers, body }: FastifyRequest): Promise<{ detail: string }> {
    const forge = this.follower.forges.get(name);
    try {
      if (!forge) throw new Problem('E_NOT_FOUND', 'COUNTERSIGN_FORGES has no forge with this name.');
      const news = await forge.hear(headers, (body as Buffer | undefined) ?? Buffer.alloc(0));
      const unknown = news.filter((each) => !this.follower.hearOfForge(name, each));
      webhooks.inc({ forge: name, code: 'ok' });
      if (unknown[0]) return { detail: `Ignored: ${unknown[0].path} is not among this forge’s repositories.` };
      return { detail: news.length > 0 ? 'Heard.' : 'Ignored: nothing follows from this event.' };
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      webhooks.inc({ forge: forge ? name : '', code: error.code });
      throw new HttpException(error.details, error.details.status);
    }
  }
}
