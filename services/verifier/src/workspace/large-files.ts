import type { Fence } from '@countersign/contracts/run';
import { redact } from '@countersign/gates/redact';
import { Inconclusive } from '@countersign/proof/inconclusive';
import { some } from '@countersign/proof/wording';
import { folderOf, withoutPassword } from '@countersign/repo/addresses';
import type { Pointer } from '@countersign/repo/git/lfs-pointers';
import { LfsStore } from '@countersign/repo/git/lfs-store';
import { findLocal, type LocalSettings, settingsOf } from '@countersign/repo/git/local-repository';
import type { Bundles } from './bundles';
import { downloadFrom, lfsEndpointOf } from './lfs-server';
import type { OpenMirror } from './mirror-cache';
import { addressesFor, FENCED_OFF, inside, type Whereabouts } from './whereabouts';

export interface LargeFiles {
  /** By their paths in the checkout. */
  pointers: Map<string, Pointer>;
  whereabouts: Whereabouts;
  /** The `lfs.url` of the base's `.lfsconfig`. */
  url?: string;
  fence?: Fence;
  bundles?: Bundles;
}

async function settingsIn(folders: string[]): Promise<LocalSettings[]> {
  const locals = (await Promise.all(folders.map(findLocal))).filter((local) => local !== undefined);
  return Promise.all(locals.map(settingsOf));
}

/** The stores on this machine, and then the servers, that may have a repository's LFS files. */
async function placesOf({ copies, addresses }: Whereabouts, named: string[]): Promise<string[]> {
  const configured = [...(await settingsIn(copies)).flatMap(({ lfsUrl }) => lfsUrl ?? []), ...named];
  const folders = [...copies, ...configured, ...addresses].filter(folderOf);
  const servers = (configured.length > 0 ? configured : addresses.map(lfsEndpointOf)).filter((each) => !folderOf(each));
  return [...new Set([...(await settingsIn(folders)).map(({ lfsFolder }) => lfsFolder), ...servers])];
}

/** Puts the content of each file into the mirror's store, or throws Inconclusive. */
export async function fetchLargeFiles(opened: OpenMirror, wanted: LargeFiles): Promise<LfsStore> {
  const { mirror, inTurn } = opened;
  const store = new LfsStore(mirror);
  const lacking = (): Promise<Pointer[]> => store.lacking([...wanted.pointers.values()]);
  await wanted.bundles?.deliverLarge(opened, store, await lacking());
  if ((await lacking()).length === 0) return store;

  const named = await addressesFor(wanted.whereabouts.addresses, wanted.url);
  const allowed = await inside(wanted.fence, named);
  const faults = allowed.length < named.length ? [` The server in .lfsconfig was not asked. ${FENCED_OFF}`] : [];
  for (const place of await placesOf(wanted.whereabouts, allowed)) {
    await inTurn(async (limit) => {
      const pointers = await lacking();
      if (folderOf(place)) return store.copyFrom(place, pointers, limit);
      if (pointers.length === 0) return;
      const login = place === lfsEndpointOf(mirror.url) ? await mirror.login() : undefined;
      await downloadFrom({ endpoint: place, login }, pointers, store, mirror.remoteEnv, limit).catch(
        ({ message, cause }: Error) => {
          faults.push(
            ` The server at ${withoutPassword(place)} failed: ${cause instanceof Error ? cause.message : message}.`,
          );
        },
      );
    });
  }
  const missing = new Set((await lacking()).map(({ oid }) => oid));
  if (missing.size === 0) return store;
  const paths = [...wanted.pointers].filter(([, { oid }]) => missing.has(oid)).map(([path]) => path);
  const advice =
    wanted.whereabouts.copies.length > 0
      ? 'Fetch it in the repository with: git lfs fetch --all'
      : 'Whoever has it must upload it with: git lfs push --all origin';
  throw new Inconclusive(
    `No content that matches the Git LFS pointer of ${some(paths)} could be fetched.${redact(faults.join(''))} ${advice}`,
  );
}
