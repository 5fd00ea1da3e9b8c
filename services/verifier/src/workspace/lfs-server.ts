import { execFile } from 'node:child_process';
import { unescape } from 'node:querystring';
import { promisify } from 'node:util';
import { EnvHttpProxyAgent, fetch, type Response } from 'undici';
import { z } from 'zod';
import { shellQuote } from '@countersign/local/run';
import { hostOf, withoutPassword } from '@countersign/repo/addresses';
import { git, orNothing } from '@countersign/repo/git/git';
import type { Pointer } from '@countersign/repo/git/lfs-pointers';
import type { LfsStore } from '@countersign/repo/git/lfs-store';
import { basicAuthorization, type Login } from '@countersign/repo/git/logins';

type Environment = Record<string, string | undefined>;

const Link = z.object({ href: z.string().regex(/^https?:/), header: z.record(z.string(), z.string()).nullish() });
type Link = z.infer<typeof Link>;

const Batch = z.object({
  objects: z.array(z.object({ oid: z.string(), actions: z.object({ download: Link.nullish() }).nullish() })),
});

const MEDIA_TYPE = 'application/vnd.git-lfs+json';
const FILES_PER_BATCH = 100;
const AT_ONCE = 8;

/** Where the LFS server of a repository is, unless `lfs.url` says otherwise. */
export function lfsEndpointOf(address: string): string {
  const path = address.replace(/\/+$/, '');
  return /^https?:/.test(address) ? `${path.replace(/\.git$/, '')}.git/info/lfs` : path;
}

/** A server that is reached by SSH says there where its API is, or else has it at the same path under HTTPS. */
async function linkOf(endpoint: string, env: Environment, signal: AbortSignal): Promise<Link> {
  if (/^https?:/.test(endpoint)) return { href: endpoint };
  const [, login = '', port, path = ''] =
    /^\w+:\/\/([^/]+?)(?::(\d+))?(\/.*)$/.exec(endpoint) ?? /^([^:]+)():(.*)$/.exec(endpoint) ?? [];
  const usual = { href: lfsEndpointOf(`https://${hostOf(endpoint)}/${path.replace(/^\//, '')}`) };
  if (endpoint.startsWith('git:') || login.startsWith('-')) return usual;
  const command = `git-lfs-authenticate ${shellQuote(path)} download`;
  const ssh = `${env.GIT_SSH_COMMAND ?? '"${GIT_SSH:-ssh}"'} "$@"`;
  const words = ['-c', ssh, 'sh', ...(port ? ['-p', port] : []), login, command];
  return promisify(execFile)('sh', words, { env: { ...env, PATH: process.env.PATH }, signal })
    .then(({ stdout }) => Link.parse(JSON.parse(stdout)))
    .catch(() => usual);
}

const basic = (username: string, password: string): Record<string, string> => ({
  authorization: basicAuthorization({ username, password }),
});

/** What the address itself holds, or else what the operator's credential helpers have for it. */
async function credentialsFor(href: string, env: Environment, signal: AbortSignal): Promise<Record<string, string>> {
  const { username, password } = new URL(href);
  if (password) return basic(unescape(username), unescape(password));
  const input = `url=${new URL(href.replace(/\/info\/lfs$/, '')).href}\n`;
  const answer = (await orNothing(git(['credential', 'fill'], { env, signal, input }))) ?? '';
  const field = (name: string): string | undefined => new RegExp(`^${name}=(.*)$`, 'm').exec(answer)?.[1];
  return basic(field('username') ?? unescape(username), field('password') ?? '');
}

function requireOk(response: Response): Response {
  if (response.ok) return response;
  throw new Error(`it answered ${response.status}`);
}

/** Adds to the store those of the files that the server has. `env` is what git gets for reaching a remote. */
export async function downloadFrom(
  { endpoint, login }: { endpoint: string; login?: Login },
  pointers: Pointer[],
  store: LfsStore,
  env: Environment,
  signal: AbortSignal,
): Promise<void> {
  const api = await linkOf(endpoint, env, signal);
  const root = withoutPassword(api.href).replace(/\/$/, '');
  const variable = (name: string): string => env[name] ?? env[name.toUpperCase()] ?? '';
  const dispatcher = new EnvHttpProxyAgent({
    httpProxy: variable('http_proxy'),
    httpsProxy: variable('https_proxy'),
    noProxy: variable('no_proxy'),
  });
  let credentials = api.header ?? (login && basic(login.username, login.password));

  async function ask(objects: Pointer[]): Promise<z.infer<typeof Batch>> {
    const headers = { accept: MEDIA_TYPE, 'content-type': MEDIA_TYPE, ...credentials };
    const body = JSON.stringify({ operation: 'download', transfers: ['basic'], objects });
    const response = await fetch(`${root}/objects/batch`, { method: 'POST', headers, body, dispatcher, signal });
    // Some forges answer a stranger as if a private repository did not exist.
    if (!credentials && [401, 403, 404].includes(response.status)) {
      credentials = await credentialsFor(api.href, env, signal);
      return ask(objects);
    }
    const answer = Batch.safeParse(
      await requireOk(response)
        .json()
        .catch(() => undefined),
    );
    if (!answer.success) throw new Error('its answer was not that of an LFS server');
    return answer.data;
  }

  async function download(pointer: Pointer, { href, header }: Link): Promise<void> {
    const isOwn = new URL(href).origin === new URL(root).origin;
    const headers = header && Object.keys(header).length > 0 ? header : isOwn ? credentials : undefined;
    const { body } = requireOk(await fetch(href, { headers, dispatcher, signal }));
    if (body) await store.add(pointer, body);
  }

  try {
    for (let at = 0; at < pointers.length; at += FILES_PER_BATCH) {
      const batch = new Map(pointers.slice(at, at + FILES_PER_BATCH).map((pointer) => [pointer.oid, pointer]));
      const links = new Map(
        (await ask([...batch.values()])).objects.map(({ oid, actions }) => [oid, actions?.download]),
      );
      const queue = batch.values();
      const work = async (): Promise<void> => {
        for (const pointer of queue) {
          const link = links.get(pointer.oid);
          if (link) await download(pointer, link);
        }
      };
      const outcomes = await Promise.allSettled(Array.from({ length: AT_ONCE }, work));
      for (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason;
    }
  } finally {
    await dispatcher.destroy();
  }
}
