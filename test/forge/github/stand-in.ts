import { createHmac, hash, randomUUID } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import { mkdtempSync } from 'node:fs';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { unescape } from 'node:querystring';
import { buffer } from 'node:stream/consumers';
import { removeTree } from '@countersign/sandbox/disk/folders';
import { serveGit } from '@countersign/verifier/testing/forge';
import type { Files } from '@countersign/verifier/testing/repository';
import { Access } from './access';
import { faultsOfAnswer, faultsOfRequest, type Json } from './description';
import { type Happening, type Host, Hosted } from './hosted';
import { installationOf, webhookOf } from './payloads';
import { answerQuery, found, Refusal, routes } from './routes';

export interface Webhook {
  headers: Record<string, string>;
  body: Buffer;
}

/** What befalls a call: a refusal, no answer, or an answer that is lost after the call took effect. */
export type Trouble = Refusal | 'hang' | 'lose the answer';

const FIND_INSTALLATION = 'GET /repos/{owner}/{repo}/installation';
const ISSUE_TOKEN = 'POST /app/installations/{installation_id}/access_tokens';
const QUERY = 'POST /graphql';
const INSTALLATION = 77;

const PATTERNS = [FIND_INSTALLATION, ISSUE_TOKEN, QUERY, ...Object.keys(routes)].map((route) => {
  const path = route === QUERY ? 'POST /api/graphql' : route.replace(' ', ' /api/v3');
  return { route, pattern: new RegExp(`^${path.replace(/{(\w+)}/g, '(?<$1>[^/]+)')}$`) };
});

/** GitHub on loopback, laid out as an Enterprise Server is, with one App. */
export class StandIn implements Host {
  readonly access = new Access(() => this.now());
  readonly appId = this.access.appId;
  readonly secret = randomUUID();
  /** Each departure from GitHub's published description, be it the client's or the stand-in's. */
  readonly faults: string[] = [];
  readonly calls: { route: string; status: number }[] = [];
  readonly webhooks: Webhook[] = [];
  /** While it is unset, webhooks are only kept. */
  webhookUrl?: string;
  trouble?: (route: string) => Trouble | undefined;
  /** How far its clock is ahead. */
  aheadMs = 0;
  readonly folder = mkdtempSync(join(tmpdir(), 'countersign-github-'));
  private readonly server = createServer((request, response) => void this.serve(request, response));
  private readonly repositories = new Map<string, Hosted>();
  private readonly served = new EventEmitter();
  private lastId = 1000;

  static async start(): Promise<StandIn> {
    const github = new StandIn();
    await once(github.server.listen(0, '127.0.0.1'), 'listening');
    return github;
  }

  close(): Promise<void> {
    this.server.close().closeAllConnections();
    return removeTree(this.folder);
  }

  get origin(): string {
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  /** What the forge service needs to be this App. */
  get settings(): { url: string; app_id: number; private_key: string; secret: string } {
    const { origin, appId, access, secret } = this;
    return { url: `${origin}/api/v3`, app_id: appId, private_key: access.privateKey, secret };
  }

  async host(path: string, files: Files, { isPrivate = true } = {}): Promise<Hosted> {
    const hosted = await Hosted.create(this, path, files, isPrivate);
    this.repositories.set(path, hosted);
    return hosted;
  }

  nextId(): number {
    return ++this.lastId;
  }

  now(): number {
    return Date.now() + this.aheadMs;
  }

  /** GitHub's times are in whole seconds. */
  time(): string {
    return new Date(this.now()).toISOString().replace(/\.\d+/, '');
  }

  async announce(hosted: Hosted, happening: Happening): Promise<void> {
    const body = Buffer.from(JSON.stringify(webhookOf(hosted, happening)));
    const headers = {
      ...{ 'content-type': 'application/json', 'x-github-event': happening.event, 'x-github-delivery': randomUUID() },
      'x-hub-signature-256': `sha256=${createHmac('sha256', this.secret).update(body).digest('hex')}`,
    };
    this.webhooks.push({ headers, body });
    if (this.webhookUrl) await fetch(this.webhookUrl, { method: 'POST', headers, body }).then((got) => got.text());
  }

  /** Looks again after each call, until `look` finds something. */
  async until<Found>(look: () => Found | undefined | null | false): Promise<Found> {
    for (; ; await once(this.served, 'call')) {
      const seen = look();
      if (seen) return seen;
    }
  }

  private async serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    try {
      const body = await buffer(request);
      await (request.url!.startsWith('/api/') ? this.serveApi : this.serveGit).call(this, request, body, response);
    } catch (error) {
      if (request.complete) this.faults.push(`${request.method} ${request.url}: ${String(error)}`);
      response.writeHead(500).end();
    }
  }

  private async serveGit(request: IncomingMessage, body: Buffer, response: ServerResponse): Promise<void> {
    const path = /^\/(.+?)\.git\//.exec(request.url!)?.[1] ?? '';
    const login = atob(/^Basic (.*)/.exec(request.headers.authorization ?? '')?.[1] ?? '');
    try {
      if (login || this.repositories.get(path)?.isPrivate !== false)
        this.reach(/^x-access-token:(.*)/.exec(login)?.[1], path, 'contents=read');
    } catch (error) {
      return void response.writeHead((error as Refusal).status, { 'www-authenticate': 'Basic realm="GitHub"' }).end();
    }
    serveGit(this.folder, request, body, response);
  }

  private async serveApi(request: IncomingMessage, bytes: Buffer, response: ServerResponse): Promise<void> {
    const { pathname, searchParams } = new URL(request.url!, this.origin);
    const line = `${request.method} ${pathname}`;
    const { route, pattern } = found(PATTERNS.find(({ pattern }) => pattern.test(line)));
    const inPath = Object.entries(pattern.exec(line)!.groups ?? {}).map(([name, text]) => [name, unescape(text)]);
    const given = Object.fromEntries([...searchParams, ...inPath]);
    const body = bytes.length > 0 ? JSON.parse(String(bytes)) : undefined;
    const note = (faults: string[]): unknown => this.faults.push(...faults.map((fault) => `${route}: ${fault}`));
    if (route !== QUERY) note(faultsOfRequest(route, given, body));

    const trouble = this.trouble?.(route);
    if (trouble === 'hang') return void this.record(route, 0);
    const answered = trouble instanceof Refusal ? Promise.reject(trouble) : this.answer(route, request, given, body);
    const { status, data, headers } = await answered.then(
      (data) => ({ status: request.method === 'POST' && route !== QUERY ? 201 : 200, data, headers: {} }),
      (error: unknown) => {
        if (!(error instanceof Refusal)) throw error;
        const data = { message: error.message, documentation_url: `${this.origin}/docs` };
        return { status: error.status, data, headers: error.headers };
      },
    );
    note(route === QUERY ? (data.errors ?? []).map(String) : faultsOfAnswer(route, status, data));

    const text = JSON.stringify(data);
    const etag = request.method === 'GET' && status === 200 && `W/"${hash('sha1', text)}"`;
    const isSame = etag === request.headers['if-none-match'];
    const date = new Date(this.now()).toUTCString();
    response.writeHead(isSame ? 304 : status, {
      'content-type': 'application/json',
      date,
      ...headers,
      ...(etag && { etag }),
    });
    if (trouble === 'lose the answer') response.destroy();
    else response.end(isSame ? undefined : text);
    this.record(route, response.statusCode);
  }

  private record(route: string, status: number): void {
    this.calls.push({ route, status });
    this.served.emit('call');
  }

  private async answer(route: string, { headers }: IncomingMessage, given: Json, body: Json): Promise<Json> {
    const path = `${given.owner}/${given.repo}`;
    if (route === FIND_INSTALLATION || route === ISSUE_TOKEN) this.access.checkJwt(headers.authorization);
    if (route === FIND_INSTALLATION) return this.installed(path) && installationOf(INSTALLATION, this.appId);
    if (route === ISSUE_TOKEN)
      return this.access.issue(found(Number(given.installation_id) === INSTALLATION ? body : undefined));

    const token = /^(?:bearer|token) (.*)/i.exec(headers.authorization ?? '')?.[1];
    if (route === QUERY) return answerQuery(body, (asked) => this.reach(token, asked, 'contents=read'));
    const [permission, answer] = routes[route]!;
    return answer({ host: this, hosted: this.reach(token, path, permission), given, body });
  }

  private reach(token: string | undefined, path: string, permission: string): Hosted {
    this.access.checkToken(token, path, permission);
    return this.installed(path);
  }

  private installed(path: string): Hosted {
    const hosted = this.repositories.get(path);
    return found(hosted?.isInstalled ? hosted : undefined);
  }
}
