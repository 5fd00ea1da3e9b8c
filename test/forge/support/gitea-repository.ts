import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Files, makeRepository } from '@countersign/verifier/testing/repository';
import type { GiteaUser } from './gitea';

/** A forge has no way to be waited on but to ask it. The fault suite does so too, where Vitest's waiting does not work. */
export async function eventually<T>(check: () => Promise<T>): Promise<T> {
  for (const deadline = Date.now() + 50_000; ; await sleep(100)) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

/** A public repository whose `main` takes only pull requests that have the check, with a clone to work in. */
export async function makeGiteaRepository(
  folder: string,
  owner: GiteaUser,
  name: string,
  files: Files,
  writers: GiteaUser[],
) {
  const [path, local] = [`${owner.login}/${name}`, join(folder, name)];
  const api = `/repos/${path}`;
  await mkdir(local);
  const clone = await makeRepository(local, files);
  const remote = (user: GiteaUser, at = path) =>
    `${user.url.replace('//', `//${user.login}:${user.token}@`)}/${at}.git`;
  await owner.call('POST', '/user/repos', { name, default_branch: 'main' });
  await clone.git('push', '--quiet', remote(owner), 'main');
  for (const { login } of writers) await owner.call('PUT', `${api}/collaborators/${login}`, { permission: 'write' });
  const protection = {
    rule_name: 'main',
    enable_status_check: true,
    status_check_contexts: ['countersign'],
    block_on_outdated_branch: true,
  };
  await owner.call('POST', `${api}/branch_protections`, protection);

  /** Every status that a commit has had, oldest first. */
  async function statuses(
    commit: string,
  ): Promise<{ status: string; description: string; context: string; created_at: string }[]> {
    const all = [];
    for (
      let page = 1, found;
      (found = await owner.call('GET', `${api}/statuses/${commit}?page=${page}`)).length > 0;
      page++
    )
      all.push(...found);
    return all.sort((a, b) => a.id - b.id);
  }

  return {
    ...clone,
    name,
    path,
    api,
    cloneUrl: `${owner.url}/${path}.git`,
    statuses,
    async tip() {
      await clone.git('fetch', '--quiet', remote(owner), 'main');
      return clone.git('rev-parse', 'FETCH_HEAD');
    },
    push: (user: GiteaUser, commit: string, branch: string, fork?: string) =>
      clone.git('push', '--quiet', '--force', remote(user, fork), `${commit}:refs/heads/${branch}`),
    async open(user: GiteaUser, head: string, title: string, more = {}): Promise<number> {
      return (await eventually(() => user.call('POST', `${api}/pulls`, { head, base: 'main', title, ...more }))).number;
    },
    /** Waits until the commit's check, as "STATE: DESCRIPTION", fits. */
    shows: (commit: string, pattern: RegExp) =>
      eventually(async () => {
        const last = (await statuses(commit)).at(-1);
        if (!last || !pattern.test(`${last.status}: ${last.description}`))
          throw new Error(`The check is ${last?.status}: ${last?.description}`);
        return last;
      }),
    comments: async (number: number): Promise<string[]> =>
      (await owner.call('GET', `${api}/issues/${number}/comments`)).map(({ body }: { body: string }) => body),
    /** Answers "merged", or Gitea's reason. It waits while Gitea is still trying the merge itself. */
    merge: (user: GiteaUser, number: number) =>
      eventually(async () => {
        const response = await user.send('POST', `${api}/pulls/${number}/merge`, { Do: 'squash' });
        const answer = response.ok ? 'merged' : ((await response.json()) as { message: string }).message;
        if (/try again later/i.test(answer)) throw new Error(answer);
        return answer;
      }),
    approve: (user: GiteaUser, number: number, commit: string) =>
      user.call('POST', `${api}/pulls/${number}/reviews`, { event: 'APPROVED', body: 'Read.', commit_id: commit }),
  };
}

export type GiteaRepository = Awaited<ReturnType<typeof makeGiteaRepository>>;
