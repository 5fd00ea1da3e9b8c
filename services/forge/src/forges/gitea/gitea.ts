import { createHmac, timingSafeEqual } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import { Problem } from '@countersign/contracts/problem';
import { z } from 'zod';
import type { Forge, ForgeRepository, News } from '../forge';
import { GiteaApi } from './api';
import { GiteaRepository } from './repository';

const Payload = z.object({
  repository: z.object({ full_name: z.string() }),
  pull_request: z.object({ number: z.int().positive() }),
});

/** Gitea, or Forgejo, which sends the same headers beside its own. */
export class Gitea implements Forge {
  private readonly api: GiteaApi;

  constructor(private readonly settings: { url: string; token: string; secret: string }) {
    this.api = new GiteaApi(settings.url, settings.token);
  }

  async hear(headers: IncomingHttpHeaders, body: Buffer): Promise<News[]> {
    const expected = createHmac('sha256', this.settings.secret).update(body).digest();
    const given = Buffer.from(String(headers['x-gitea-signature']), 'hex');
    if (given.length !== expected.length || !timingSafeEqual(given, expected))
      throw new Problem(
        'E_UNAUTHENTICATED',
        'X-Gitea-Signature does not fit the body. Give the webhook this forge’s `secret`.',
      );

    let json: unknown;
    try {
      json = JSON.parse(body.toString());
    } catch {
      throw new Problem('E_MALFORMED', 'The body is not JSON. Set the webhook’s content type to application/json.');
    }
    if (!String(headers['x-gitea-event']).startsWith('pull_request')) return [];
    const { data } = Payload.safeParse(json);
    if (!data) throw new Problem('E_MALFORMED', 'The payload lacks repository.full_name or pull_request.number.');
    return [{ path: data.repository.full_name, pullRequest: data.pull_request.number }];
  }

  repository(path: string): ForgeRepository {
    return new GiteaRepository(this.api, `/repos/${path}`);
  }
}
