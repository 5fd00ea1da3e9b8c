import { once } from 'node:events';
import { createServer } from 'node:http';

export const GITHUB_TOKEN = 'operator-token';

/** A loopback server with one private repository, acme/shop, that answers as GitHub's REST API is documented to. */
export async function startGitHub(runs: Record<string, object | number>) {
  const server = createServer((request, response) => {
    const answer = (status: number, body: object) =>
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
    const [, id] = /^\/repos\/acme\/shop\/actions\/runs(?:\/(\d+)|\?per_page=1)$/.exec(request.url!) ?? ['', 'none'];
    const run = id && runs[id];
    if (request.headers.authorization !== `Bearer ${GITHUB_TOKEN}` || (id && !run)) {
      return answer(404, { message: 'Not Found', status: '404' });
    }
    if (!run) return answer(200, { total_count: 0, workflow_runs: [] });
    if (typeof run === 'number') return answer(run, { message: 'API rate limit exceeded' });
    const updated_at = new Date().toISOString().replace(/\.\d+/, '');
    return answer(200, { id: Number(id), name: 'CI', status: 'completed', conclusion: 'success', updated_at, ...run });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { url: `http://127.0.0.1:${server.address().port}`, stop: () => server.close().closeAllConnections() };
}
