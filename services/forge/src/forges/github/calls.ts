import { LRUCache } from 'lru-cache';
import type { z } from 'zod';
import { type Answer, type App, type Token, understand } from './app';
import { failureOf, hasStatus } from './failures';

type Parameters = Record<string, unknown>;

const PAGE = 100;
const RENEW_EARLY_MS = 300_000;
const REMEMBERED_ANSWERS = 2000;

/** Calls about one repository, as the App's installation on it. A route goes on from /repos/{owner}/{repo}. */
export class Calls {
  private token?: Token;
  private issuing?: Promise<Token>;
  private readonly answers = new LRUCache<string, { etag: string; data: unknown }>({ max: REMEMBERED_ANSWERS });

  constructor(
    readonly app: App,
    readonly owner: string,
    readonly repo: string,
  ) {}

  /** GitHub is always asked, but an answer that has not changed does not count against the rate limit. */
  async read<Data>(path: string, parameters: Parameters, schema: z.ZodType<Data>): Promise<Data> {
    const key = JSON.stringify([path, parameters]);
    const known = this.answers.get(key);
    try {
      const answer = await this.send('GET', path, parameters, known && { 'if-none-match': known.etag });
      const data = understand(schema, answer.data, this.named('GET', path));
      if (answer.headers.etag) this.answers.set(key, { etag: String(answer.headers.etag), data });
      return data;
    } catch (error) {
      if (known && hasStatus(error, 304)) return known.data as Data;
      throw error;
    }
  }

  /** A full page that is unchanged may have gained a successor, so its remembered `Link` header would not do. */
  async list<Item>(path: string, parameters: Parameters, schema: z.ZodType<Item[]>): Promise<Item[]> {
    const items: Item[] = [];
    for (let page = 1; items.length === (page - 1) * PAGE; page++)
      items.push(...(await this.read(path, { ...parameters, per_page: PAGE, page }, schema)));
    return items;
  }

  async write<Data>(method: 'POST' | 'PATCH', path: string, body: Parameters, schema: z.ZodType<Data>): Promise<Data> {
    return understand(schema, (await this.send(method, path, body)).data, this.named(method, path));
  }

  /** A query of the GraphQL API, which is given `$owner` and `$repo`. */
  async query<Data>(query: string, variables: Parameters, schema: z.ZodType<Data>): Promise<Data> {
    const { app, owner, repo } = this;
    const call = `a GraphQL query of ${owner}/${repo}`;
    const data = await this.withToken(call, (authorization) =>
      app.octokit.graphql(query, { ...variables, owner, repo, headers: { authorization } }),
    );
    return understand(schema, data, call);
  }

  private send(method: string, path: string, parameters: Parameters, headers?: object): Promise<Answer> {
    const { app, owner, repo } = this;
    return this.withToken(this.named(method, path), (authorization) =>
      app.octokit.request(`${method} /repos/{owner}/{repo}${path}`, {
        ...{ ...parameters, owner, repo },
        headers: { ...headers, authorization },
      }),
    );
  }

  private named(method: string, path: string): string {
    return `${method} /repos/${this.owner}/${this.repo}${path}`;
  }

  /** A token can be revoked before its time. A call that an old one fails has done nothing, and is made with a new one. */
  private async withToken<Result>(call: string, send: (authorization: string) => Promise<Result>): Promise<Result> {
    const old = this.token && this.token.expires - Date.now() > RENEW_EARLY_MS ? this.token : undefined;
    const used = old ?? (await this.renew());
    try {
      return await send(`Bearer ${used.token}`);
    } catch (thrown) {
      const failure = failureOf(thrown, call, Date.now());
      if (!old || !hasStatus(failure, 401)) throw failure;
      if (this.token === old) this.token = undefined;
      return this.withToken(call, send);
    }
  }

  private renew(): Promise<Token> {
    return (this.issuing ??= this.app
      .issue(this.owner, this.repo)
      .then((token) => (this.token = token))
      .finally(() => (this.issuing = undefined)));
  }
}
