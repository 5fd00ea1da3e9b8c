import { realpath } from 'node:fs/promises';
import type { Fence } from '@countersign/contracts/run';
import { isInsideFence } from '@countersign/repo/fence';
import { folderOf, hostOf, isNowhere, isRelative, resolveAddress } from '@countersign/repo/addresses';
import { copiesOfSubmodule, findLocal, type LocalRepository, settingsOf } from '@countersign/repo/git/local-repository';
import { addressesOf, refusalOf } from '../network/address-guard';

/** Where a repository or a submodule can be had. */
export interface Whereabouts {
  /** The git folders in which the registered repository keeps it. They come first, since they need no network. */
  copies: string[];
  addresses: string[];
}

export async function whereaboutsOf(url: string, local: LocalRepository | undefined): Promise<Whereabouts> {
  // Such an address looks like a folder, whose submodules could name any other folder of the worker's.
  if (!local) return { copies: [], addresses: isNowhere(url) ? [] : [url] };
  return { copies: [local.gitFolder], addresses: [...(await settingsOf(local)).remotes, url] };
}

/** The copies that these git folders keep of their submodule. */
export async function copiesIn(folders: string[], submodule: { path: string; name?: string }): Promise<string[]> {
  const copies = folders.map(async (folder) => {
    const local = await findLocal(folder);
    return local ? copiesOfSubmodule(local, submodule) : [];
  });
  return (await Promise.all(copies)).flat();
}

/** A host whose name does not resolve here is reached through a proxy, or not at all. */
async function isWorkers(host: string): Promise<boolean> {
  const addresses = await addressesOf(host).catch(() => []);
  return addresses.some((address) => /worker|link-local/.test(refusalOf({ host, port: 0 }, address, [], []) ?? ''));
}

/** What a repository on another machine names must not lead to the worker's files, nor to its ssh server. */
async function mayName(parents: string[], url: string): Promise<boolean> {
  const [host, hosts] = [hostOf(url), parents.flatMap((parent) => hostOf(parent) ?? [])];
  if (parents.some(folderOf)) return host !== undefined || folderOf(url) !== undefined;
  if (host === undefined) return false;
  return hosts.includes(host) || !(await isWorkers(host)) || (await Promise.all(hosts.map(isWorkers))).includes(true);
}

/** The addresses to try for `url`, which a repository with the addresses `parents` has in a file. */
export async function addressesFor(parents: string[], url: string | undefined): Promise<string[]> {
  if (url === undefined) return [];
  if (isRelative(url)) return [...new Set(parents.flatMap((parent) => resolveAddress(parent, url) ?? []))];
  return (await mayName(parents, url)) ? [url] : [];
}

export const FENCED_OFF =
  "Its address is another project's, or a folder outside this project's sources. An admin of the installation can allow it with `countersign project update NAME --source URL`.";

/** Where git could end up for an address: a link may lead anywhere, and git tries endings of its own. */
async function destinationsOf(address: string): Promise<string[]> {
  const folder = folderOf(address)?.replace(/(?<=.)\/+$/, '');
  if (folder === undefined) return [address];
  const tried = ['', '/.git', '.git', '.git/.git'].map((ending) => realpath(folder + ending).catch(() => []));
  const found = (await Promise.all(tried)).flat();
  return found.length > 0 ? found : [address];
}

/** Those of the addresses that the project may send a verifier to. */
export async function inside(fence: Fence | undefined, addresses: string[]): Promise<string[]> {
  if (!fence) return addresses;
  const own = [...fence.own, ...(await Promise.all(fence.own.map(destinationsOf))).flat()];
  const destinations = await Promise.all(addresses.map(destinationsOf));
  return addresses.filter((_, at) => destinations[at]?.every((each) => isInsideFence({ ...fence, own }, each)));
}
