import { hostname } from 'node:os';
import { pathToFileURL } from 'node:url';
import type { Client } from '@countersign/client/client';
import { Problem } from '@countersign/contracts/problem';
import { NewRepository, type Repository } from '@countersign/contracts/repository';
import { isNowhere, isSameRemote, nowhereIn } from '@countersign/repo/addresses';
import { orNothing } from '@countersign/repo/git/git';
import { usersGit } from '@countersign/repo/git/work-tree';
import { followTrial } from '../follow-trial';
import { keyOf } from './project';
import { folderUrlOf, remotesOf } from './url-refs';

export interface Server {
  url: string;
  /** It is this machine's `countersign up`. */
  local: boolean;
  /** What an earlier `init` registered there. */
  repository?: string;
}

/** The project that a clone is set up in, and what its admin may do there. */
export interface Home {
  project: string;
  isPlainAdmin: boolean;
}

export interface Choice {
  existing?: Repository;
  url: string;
  /** What the verifier can read at `url`. */
  reads: 'folder' | 'remote' | 'nothing';
}

const LOOPBACK = /^(?:localhost|127\.[\d.]+|\[::1\])$/;

interface Addresses {
  folder: string;
  isHere: boolean;
  /** The folder, as the server would know it. */
  own: string;
  remotes: string[];
}

async function addressesOf(gitFolder: string, server: Server): Promise<Addresses> {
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
  return { folder, isHere, own, remotes };
}

/** The last part of a URL, without what git adds. */
export const plainName = (url: string): string => /([^/:]+?)(?:\/?\.git)?\/*$/.exec(url)?.[1] ?? '';

/** Stands in for an address that a project's admin may not name. Clones of one remote get the same. */
function standIn(project: string, { own, remotes: [address = own] }: Addresses): string {
  const name = plainName(address)
    .replace(/[^\w.-]+/g, '-')
    .replace(/^\W+/, '');
  return `${nowhereIn(project)}${keyOf(address)}/${name || 'repository'}`;
}

export async function findRegistered(
  gitFolder: string,
  server: Server,
  repositories: Repository[],
): Promise<Repository | undefined> {
  const addresses = await addressesOf(gitFolder, server);
  return (
    repositories.find(({ name }) => name === server.repository) ??
    repositories.find(({ url }) => url === addresses.own) ??
    addresses.remotes.flatMap((remote) => repositories.filter(({ url }) => isSameRemote(url, remote)))[0] ??
    repositories.find(({ url, project }) => url === standIn(project, addresses))
  );
}

/**
 * Decides what stands for this clone on the server. Its folder comes first where the server is on this machine, since
 * only that has lent files and local submodules. Otherwise its remote does, so that a team's clones are one repository.
 */
export async function chooseUrl(
  client: Client,
  gitFolder: string,
  server: Server & Home,
  repositories: Repository[],
): Promise<Choice> {
  const addresses = await addressesOf(gitFolder, server);
  const { folder, isHere, own, remotes } = addresses;
  const inProject = repositories.filter(({ project }) => project === server.project);
  const existing = await findRegistered(gitFolder, server, inProject);

  const candidates = existing ? [existing.url] : [...(isHere ? [folder] : []), ...remotes.slice(0, 1)];
  const permitted: string[] = [];
  for (const url of candidates) {
    const tried = await followTrial(client, { repository: { name: 'access', url }, only_reach: true }).catch(
      (error: unknown) =>
        error instanceof Problem && error.code === 'E_FORBIDDEN' ? undefined : Promise.reject(error),
    );
    if (!tried) continue;
    permitted.push(url);
    // The worker of a local server may not have started yet.
    if ('untried' in tried ? !server.local : tried.outcome !== 'ready') continue;
    if (url !== folder) return { existing, url, reads: 'remote' };
    // A verifier in a container may have another repository at the same path.
    const head = 'commit' in tried && tried.commit;
    if (!head || (await orNothing(usersGit(['cat-file', '-e', head], gitFolder))) !== undefined)
      return { existing, url, reads: 'folder' };
  }
  const url = existing?.url ?? remotes[0] ?? own;
  const mayName = server.isPlainAdmin || permitted.includes(url);
  return { existing, url: mayName ? url : standIn(server.project, addresses), reads: 'nothing' };
}

/** What the checks go without, if the verifier does not read the folder. */
export function describeLoss({ url, reads }: Choice, hasHistory: boolean): string | undefined {
  if (reads === 'folder') return undefined;
  return reads === 'remote'
    ? `The verifier fetches from ${url}, and the hook sends what is not pushed there. Checks have no lent files, and only the tags that are.`
    : `${isNowhere(url) ? 'The project’s sources hold' : 'The verifier can read'} neither this folder nor a remote, so the hook sends it all. Checks have no ${hasHistory ? '' : 'history, '}tags or lent files.`;
}
