import { log } from '@countersign/runtime/log';
import { createAppAuth } from '@octokit/auth-app';
import { Octokit } from '@octokit/core';
import { z } from 'zod';
import { failureOf, GitHubError, hasStatus, type Headers, msUntil } from './failures';

export interface AppSettings {
  /** The API's base, such as https://github.example/api/v3. */
  url: string;
  app_id: number;
  private_key: string;
}

export interface Token {
  token: string;
  /** In epoch milliseconds, by our clock. */
  expires: number;
}

export interface Answer {
  data: unknown;
  headers: Headers;
}

/** GitHub itself ends a request after ten seconds. */
const TIMEOUT_MS = 20_000;
const API_VERSION = '2022-11-28';

/** Octokit would write plain text to the console, as when it finds that our clock is off. */
const LOG = {
  debug: (): void => {},
  info: (): void => {},
  warn: (message: string): void => log.warn(message),
  error: (message: string): void => log.error(message),
};

const Installation = z.object({ id: z.int() });
const Issued = z.object({ token: z.string().min(1), expires_at: z.iso.datetime({ offset: true }) });

/** Octokit gives a body that was cut off as empty text, so every answer is checked. */
export function understand<Data>(schema: z.ZodType<Data>, data: unknown, call: string): Data {
  const result = schema.safeParse(data);
  if (result.success) return result.data;
  const where = result.error.issues[0]?.path.join('.') || 'its top';
  throw new GitHubError(`The answer to ${call} is not one of GitHub's API, at ${where}. Check the forge's url.`);
}

/** A GitHub App: where the API is, and the key with which it gets tokens. */
export class App {
  readonly id: number;
  /** It has no authentication of its own. */
  readonly octokit: Octokit;
  private readonly signing: Octokit;

  constructor({ url, app_id, private_key }: AppSettings) {
    const limited: typeof fetch = (target, init) => fetch(target, { ...init, signal: AbortSignal.timeout(TIMEOUT_MS) });
    const options = {
      baseUrl: url.replace(/\/+$/, ''),
      userAgent: 'countersign',
      request: { fetch: limited },
      log: LOG,
    };
    const auth = { appId: app_id, privateKey: private_key };
    this.id = app_id;
    this.octokit = new Octokit(options);
    this.signing = new Octokit({ ...options, authStrategy: createAppAuth, auth });
    for (const each of [this.octokit, this.signing])
      each.hook.before('request', ({ headers }) => void (headers['x-github-api-version'] = API_VERSION));
  }

  /** A new token for one repository. Without `permissions` it has all of the App's. */
  async issue(owner: string, repo: string, permissions?: Record<string, 'read'>): Promise<Token> {
    // An App that is installed again gets another id, so none is remembered.
    const find = 'GET /repos/{owner}/{repo}/installation';
    const found = await this.send(find, { owner, repo }).catch((error: unknown) => {
      if (!hasStatus(error, 404)) throw error;
      throw new GitHubError(`The GitHub App ${this.id} is not installed on ${owner}/${repo}. Install it there.`);
    });
    const { id: installation_id } = understand(Installation, found.data, find);
    const issue = 'POST /app/installations/{installation_id}/access_tokens';
    const { data, headers } = await this.send(issue, { installation_id, repositories: [repo], permissions });
    const { token, expires_at } = understand(Issued, data, issue);
    return { token, expires: Date.now() + msUntil(Date.parse(expires_at), headers, Date.now()) };
  }

  private send(route: string, parameters: Record<string, unknown>): Promise<Answer> {
    return this.signing.request(route, parameters).catch((thrown: unknown) => {
      const failure = failureOf(thrown, route, Date.now());
      if (!hasStatus(failure, 401)) throw failure;
      throw new GitHubError(`${failure.message} Check that the private key is one of the App ${this.id}.`);
    });
  }
}
