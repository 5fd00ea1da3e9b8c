import { request } from 'undici';
import type { z } from 'zod';
import { RateLimited } from '../forge';

const TIMEOUT_MS = 30_000;
const PAGE = 50;
const USUAL_PAUSE_SECONDS = 60;

const HINTS: Record<number, string> = {
  401: ' Check the token.',
  403: ' The token needs to write to the repository and its issues, and to read its own user.',
  404: ' Check the path, and that the token’s user can see the repository.',
};

export class GiteaRefusal extends Error {
  constructor(
    readonly status: number,
    call: string,
  ) {
    super(`The forge answered ${call} with ${status}.${HINTS[status] ?? ''}`);
  }
}

/** The HTTP API that Gitea and Forgejo share. Neither keeps a client for JavaScript. */
export class GiteaApi {
  constructor(
    private readonly url: string,
    private readonly token: string,
  ) {}

  async get<Answer>(path: string, schema: z.ZodType<Answer>): Promise<Answer> {
    return schema.parse((await this.send('GET', path)).json);
  }

  async write(method: 'POST' | 'PATCH' | 'DELETE', path: string, body?: object): Promise<unknown> {
    return (await this.send(method, path, body)).json;
  }

  /** A server may make its pages shorter than was asked, so only its total or an empty page ends a list. */
  async list<Item>(path: string, page: z.ZodType<Item[]>, most = Infinity): Promise<Item[]> {
    const items: Item[] = [];
    for (let number = 1; ; number++) {
      const { json, total } = await this.send(
        'GET',
        `${path}${path.includes('?') ? '&' : '?'}limit=${PAGE}&page=${number}`,
      );
      const found = page.parse(json);
      items.push(...found);
      if (found.length === 0 || items.length >= Math.min(total, most)) return items;
    }
  }

  private async send(method: string, path: string, payload?: object): Promise<{ json: unknown; total: number }> {
    const { statusCode, headers, body } = await request(`${this.url.replace(/\/+$/, '')}/api/v1${path}`, {
      method,
      headers: { authorization: `token ${this.token}`, 'content-type': 'application/json' },
      body: payload && JSON.stringify(payload),
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    const text = await body.text();
    if (statusCode === 429)
      throw new RateLimited(Date.now() + (Number(headers['retry-after']) || USUAL_PAUSE_SECONDS) * 1000);
    if (statusCode >= 300) throw new GiteaRefusal(statusCode, `${method} ${path}`);
    return { json: text ? JSON.parse(text) : undefined, total: Number(headers['x-total-count'] ?? Infinity) };
  }
}
