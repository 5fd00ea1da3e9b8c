import { hostname } from 'node:os';
import { pathToFileURL } from 'node:url';
import type { Client } from '@countersign/client/client';
import { NewRepository, type Repository } from '@countersign/contracts/repository';
import { isSameRemote } from '@countersign/repo/addresses';
import { orNothing } from '@countersign/repo/git/git';
import { usersGit } from '@countersign/repo/git/work-tree';
import { followTrial } from '../follow-trial';
import { folderUrlOf, remotesOf } from './url-refs';

export interface Server {
  url: string;
  /** It is this machine's `countersign up`. */
  local: boolean;
  /** What an earlier `init` registered there. */
  repository?: string;
}

export interface Choice {
  existing?: Repository;
  url: string;
  /** What the verifier can read at `url`. */
  reads: 'folder' | 'remote' | 'nothing';
}

const LOOPBACK = /^(?:localhost|127\.[\d.]+|\[::1\])$/;

/**
 * Decides what stands for this clone on the server. Its folder comes first where the server is on this machine, since
 * only that has lent files and local submodules. Otherwise its remote does, so that a team's clones are one repository.
 */
export async function chooseUrl(
  client: Client,
  gitFolder: string,
  server: Server,
  repositories: Repository[],
): Promise<Choice> {
  const folder = folderUrlOf(gitFolder);
  const isHere = LOOPBACK.test(new URL(server.url).hostname);
  // Two people can have different projects at one path.
  const own = isHere
    ? folder
    : `file://${hostname()}${new URL(folder.startsWith('/') ? pathToFileURL(folder) : folder).pathname}`;
  const remotes = server.local
    ? []
    : (await remotesOf(gitFolder))
        .map(({ url }) => url)
        .filter((url) => NewRepository.shape.url.safeParse(url).success);
  const existing =
    repositories.find(({ name }) => name === server.repository) ??
    repositories.find(({ url }) => url === own) ??
    remotes.flatMap((remote) => repositories.filter(({ url }) => isSameRemote(url, remote)))[0];

  const candidates = existing ? [existing.url] : [...(isHere ? [folder] : []), ...remotes.slice(0, 1)];
  for (const url of candidates) {
    const tried = await followTrial(client, { repository: { name: 'access', url }, only_reach: true });
    // The worker of a local server may not have started yet.
    if ('untried' in tried ? !server.local : tried.outcome !== 'ready') continue;
    if (url !== folder) return { existing, url, reads: 'remote' };
    // A verifier in a container may have another repository at the same path.
    const head = 'commit' in tried && tried.commit;
    if (!head || (await orNothing(usersGit(['cat-file', '-e', head], gitFolder))) !== undefined)
      return { existing, url, reads: 'folder' };
  }
  return { existing, url: existing?.url ?? remotes[0] ?? own, reads: 'nothing' };
}

/** What the checks go without, if the verifier does not read the folder. */
export function describeLoss({ url, reads }: Choice, hasHistory: boolean): string | undefined {
  if (reads === 'folder') return undefined;
  return reads === 'remote'
    ? `The verifier fetches from ${url}, and the hook sends what is not pushed there. Checks have no lent files, and only the tags that are.`
    : `The verifier can read neither this folder nor a remote, so the hook sends it all. Checks have no ${hasHistory ? '' : 'history, '}tags or lent files.`;
}
