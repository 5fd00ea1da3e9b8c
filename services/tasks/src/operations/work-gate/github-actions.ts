import type { CiRun } from '@countersign/work-gate/facts';
import { z } from 'zod';

/** The operator's settings. A caller chooses none of this, nor the repository: only the number of a run. */
export interface GitHub {
  apiUrl: string;
  token?: string;
  /** The host in the git URLs of the repositories that this API serves. */
  host: string;
}

const TIMEOUT_MS = 4000;

const WorkflowRun = z.object({
  name: z.string().nullish(),
  head_sha: z.string(),
  status: z.string().nullable(),
  conclusion: z.string().nullable(),
  updated_at: z.string(),
});

/** `owner/name`, when a git URL in any of its forms points at the host. */
function repositoryOn(host: string, gitUrl: string): string | undefined {
  const url = URL.parse(gitUrl.replace(/^[\w.-]+@([\w.-]+):/, 'ssh://$1/'));
  if (url?.hostname.toLowerCase() !== host.toLowerCase()) return undefined;
  return /^\/([\w.-]+\/[\w.-]+?)(?:\.git)?\/?$/.exec(url.pathname)?.[1];
}

const unavailable = (reason: string): CiRun => ({ lookup: 'unavailable', reason });

/** Never throws: a run that could not be looked up is not a run that does not exist. */
export async function lookUpRun({ apiUrl, token, host }: GitHub, gitUrl: string, id: string): Promise<CiRun> {
  const repository = repositoryOn(host, gitUrl);
  if (!repository) return unavailable(`the repository is not on ${host}.`);
  if (!/^[1-9]\d{0,18}$/.test(id)) return { lookup: 'not_found' };
  const get = (path: string): Promise<Response> =>
    fetch(`${apiUrl.replace(/\/$/, '')}/repos/${repository}${path}`, {
      headers: {
        accept: 'application/vnd.github+json',
        'x-github-api-version': '2022-11-28',
        'user-agent': 'countersign',
        ...(token && { authorization: `Bearer ${token}` }),
      },
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
  try {
    const response = await get(`/actions/runs/${id}`);
    const body = await response.text();
    if (response.status === 404) {
      // GitHub gives the same answer for a private repository that the token cannot read.
      const runs = await get('/actions/runs?per_page=1');
      await runs.body?.cancel();
      return runs.ok
        ? { lookup: 'not_found' }
        : unavailable('GitHub does not show this repository’s runs to the server.');
    }
    if (!response.ok) return unavailable(`GitHub answered with status ${response.status}.`);
    const { name, head_sha, status, conclusion, updated_at } = WorkflowRun.parse(JSON.parse(body));
    const ended = status === 'completed' ? conclusion : null;
    return { lookup: 'found', commit: head_sha, workflow: name ?? id, conclusion: ended, time: updated_at };
  } catch {
    return unavailable('GitHub gave no answer that could be read.');
  }
}
