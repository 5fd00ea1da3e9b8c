import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { PullRequestText } from '@countersign/client/pull-request-claim';

export const TOKEN = 'read-only-token';

/** As much of GitHub as the Action asks: one private repository over git's HTTP protocol, and its pull requests. */
export async function serveGitHub(repository: string, pulls: Record<number, PullRequestText>) {
  const basic = `Basic ${btoa(`x-access-token:${TOKEN}`)}`;
  const server = createServer((request, response) => {
    const { url = '', headers } = request;
    const pull = pulls[Number(/^\/api\/repos\/acme\/shop\/pulls\/(\d+)$/.exec(url)?.[1])];
    if (pull && headers.authorization === `Bearer ${TOKEN}`) return void response.end(JSON.stringify(pull));
    if (!url.startsWith('/acme/shop.git/') || headers.authorization !== basic)
      return void response.writeHead(404).end();
    const isGreeting = request.method === 'GET';
    response.setHeader('content-type', `application/x-git-upload-pack-${isGreeting ? 'advertisement' : 'result'}`);
    const args = ['upload-pack', '--stateless-rpc', ...(isGreeting ? ['--advertise-refs'] : []), repository];
    const git = spawn('git', args, { env: { PATH: process.env.PATH, GIT_PROTOCOL: 'version=2' } });
    request.pipe(git.stdin);
    git.stdout.pipe(response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return {
    env: { GITHUB_SERVER_URL: url, GITHUB_API_URL: `${url}/api`, GITHUB_REPOSITORY: 'acme/shop' },
    close: () => void server.close(),
  };
}
