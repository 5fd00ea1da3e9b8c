import { execFile } from 'node:child_process';
import { hash } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { listen } from './server';

export const digestOf = (content: string) => hash('sha256', content);

export const pointerTo = (content: string) =>
  `version https://git-lfs.github.com/spec/v1\noid sha256:${digestOf(content)}\nsize ${Buffer.byteLength(content)}\n`;

/** Answers a request for one of the repositories in `folder` with git's own CGI program. */
export function serveGit(folder: string, request: IncomingMessage, body: Buffer, response: ServerResponse) {
  const { pathname, search } = new URL(request.url!, 'http://127.0.0.1');
  const env = {
    ...{ PATH: process.env.PATH, GIT_PROJECT_ROOT: folder, GIT_HTTP_EXPORT_ALL: '1', PATH_INFO: decodeURI(pathname) },
    ...{ REQUEST_METHOD: request.method, QUERY_STRING: search.slice(1), GIT_PROTOCOL: 'version=2' },
    ...{ CONTENT_TYPE: request.headers['content-type'], HTTP_CONTENT_ENCODING: request.headers['content-encoding'] },
  };
  const git = execFile('git', ['http-backend'], { env, encoding: 'buffer' }, (_, output) => {
    const end = output.indexOf('\r\n\r\n');
    const head = output.toString('latin1', 0, end);
    response.writeHead(Number(/Status: (\d+)/.exec(head)?.[1] ?? 200), {
      'content-type': /Type: (.*)/.exec(head)?.[1] ?? '',
    });
    response.end(output.subarray(end + 4));
  });
  git.stdin?.on('error', () => {}).end(body);
}

/** Serves the repositories in `folder`, and `large` by digest through the LFS API. */
export async function serveForge(folder: string, password?: string) {
  const [large, requests] = [new Map<string, string>(), [] as string[]];
  const server = await listen(async (request, response) => {
    const { pathname } = new URL(request.url!, server.url);
    const body = await buffer(request);
    requests.push(decodeURI(pathname));
    if (password && request.headers.authorization !== `Basic ${btoa(`builder:${password}`)}`)
      return response.writeHead(401, { 'www-authenticate': 'Basic realm="forge"' }).end();
    if (pathname.startsWith('/large/')) return response.end(large.get(pathname.slice('/large/'.length)));
    if (pathname.endsWith('.git/info/lfs/objects/batch')) {
      const objects = (JSON.parse(String(body)).objects as { oid: string }[]).map(({ oid }) =>
        large.has(oid)
          ? { oid, actions: { download: { href: `${server.url}/large/${oid}` } } }
          : { oid, error: { code: 404 } },
      );
      return response.end(JSON.stringify({ objects }));
    }
    return serveGit(folder, request, body, response);
  });
  return { ...server, large, requests };
}
