import { mkdir } from 'node:fs/promises';
import { resolve } from 'node:path';
import { GitError } from '@countersign/repo/git/git';
import { usersGit } from '@countersign/repo/git/work-tree';
import { UsageError } from '../errors';
import { commitId, forkPoint } from '../revisions';
import type { CommitRange } from '../scan-repository';
import { jobVariable, type PullRequest } from './event';

/** The token goes in a variable of this one command, so it is in no file and no list of processes. */
function authorization(server: string): Record<string, string> {
  const { GITHUB_TOKEN: token, GIT_CONFIG_COUNT: count } = process.env;
  if (!token) return {};
  const at = Number(count || 0);
  return {
    GIT_CONFIG_COUNT: String(at + 1),
    [`GIT_CONFIG_KEY_${at}`]: `http.${server}/.extraHeader`,
    [`GIT_CONFIG_VALUE_${at}`]: `Authorization: Basic ${Buffer.from(`x-access-token:${token}`).toString('base64')}`,
  };
}

/**
 * Fetches both sides, with their history and tags, into a bare repository in the data folder. A fork's commits are in
 * the repository that it asks to merge into, so no address comes from the pull request.
 */
export async function fetchChange({ head, base, branch }: PullRequest, data: string): Promise<CommitRange> {
  const [server, name] = [jobVariable('GITHUB_SERVER_URL'), jobVariable('GITHUB_REPOSITORY')];
  const [url, repo] = [`${server}/${name}.git`, resolve(data, 'prove/github', name)];
  await mkdir(repo, { recursive: true });
  await usersGit(['init', '--quiet', '--bare'], repo);
  // Submodules and LFS files are found from this address.
  await usersGit(['config', 'remote.origin.url', url], repo);
  const fetchAs = async (sources: Record<string, string>): Promise<void> => {
    const refspecs = Object.entries(sources).map(([side, source]) => `+${source}:refs/judged/${head}/${side}`);
    await usersGit(['fetch', '--quiet', 'origin', ...refspecs], repo, { env: authorization(server) }).catch((cause) => {
      if (!(cause instanceof GitError)) throw cause;
      const advice = 'The job needs the permission contents: read.';
      throw new UsageError(`The change cannot be fetched from ${url}: ${cause.message}\n${advice}`, { cause });
    });
  };

  if (branch) {
    // The event's base can be older than what the head has merged, and others' work would then count as its own.
    await fetchAs({ head, branch: `refs/heads/${branch}` });
    const tip = await commitId(repo, 'The branch', `refs/judged/${head}/branch`);
    const isMerged = (await forkPoint(repo, tip, head)) === head;
    if (!isMerged) return { repo, head, base: tip };
  }
  await fetchAs({ head, base });
  return { repo, head, base };
}
