import { readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { deserialize, serialize } from 'node:v8';
import { affectsSetup } from '@countersign/proof/footprint';
import { type Difference, differences } from '@countersign/repo/paths/differences';
import { toolRoleOf } from '@countersign/repo/paths/names';
import { decodeText } from '@countersign/repo/text';
import type { FolderCache } from '@countersign/sandbox/disk/folder-cache';
import { type Entry, readContents } from './overlays';
import { splitVersions } from './own-versions';
import { givenFiles, type SetupInputs, type SetupRequest } from './setup-inputs';

/** What a setup was given, or would be. */
export interface Given {
  files: Map<string, Pick<Entry, 'mode' | 'id' | 'bytes'>>;
  /** That of the commit. */
  digest: string;
  /** The claim for which it was asked. */
  head: string;
  /** No claim that is still to be judged had a hand in it. */
  isBase: boolean;
}

/** A result that is, or was, in the cache under `key`. */
export interface KnownSetup extends Given, SetupInputs {
  key: string;
  startedAt: number;
}

const MOST_KNOWN = 16;

export function givenBy(request: SetupRequest): Given {
  const { source, whole, files } = request;
  const isBase = whole.digest === source.whole(source.base).digest && differences(whole.files, files).length === 0;
  const entries = [...givenFiles(request)].map(([path, { mode, id, bytes }]) => [path, { mode, id, bytes }] as const);
  return { files: new Map(entries), digest: whole.digest, head: source.head, isBase };
}

/** Whether `user` has nothing to fear from whoever chose the files of `made`. A base's runs serve other claims too. */
export const isTrusted = (made: Given, user: Given): boolean =>
  made.isBase || (made.head === user.head && !user.isBase);

/** Whether a setup could have noticed this difference without leaving a trace. */
const isUntraceable = ({ files, footprint }: KnownSetup, other: Given, { path, kind, folder }: Difference): boolean =>
  kind !== 'text' ||
  (footprint.listed.has(folder) &&
    !footprint.read.has(path) &&
    files.get(path)?.bytes !== other.files.get(path)?.bytes);

/** The results of one setup on one host, newest first. Their list outlives the worker, in a folder of the same cache. */
export class KnownSetups {
  /** It counts the results, so that a caller can tell that one came while it searched. */
  added = 0;

  private constructor(
    private readonly cache: FolderCache,
    private readonly scope: string,
    private all: KnownSetup[],
  ) {}

  static async open(cache: FolderCache, scope: string): Promise<KnownSetups> {
    const known = new KnownSetups(cache, scope, []);
    await known.inFolder(async (folder) => {
      for (const name of await readdir(folder)) {
        // A crash may have cut one short.
        const one = await readFile(join(folder, name))
          .then(deserialize)
          .catch(() => undefined);
        if (one) known.all.push(one as KnownSetup);
      }
    });
    known.all.sort((a, b) => b.startedAt - a.startedAt);
    return known;
  }

  async add(made: KnownSetup): Promise<void> {
    const kept = [made, ...this.all.filter(({ key }) => this.cache.has(key))];
    // A setup that builds has a result for each version of each claim, which must not push out the base's.
    const base = kept.find(({ isBase }) => isBase);
    const before = this.all;
    this.all = kept.filter((each, at) => at < MOST_KNOWN || each === base);
    this.added++;
    const dropped = before.filter((each) => !this.all.includes(each));
    await this.save(made, dropped);
  }

  /** The result that `request` would get by itself, if it is still in the cache. */
  async find(request: SetupRequest, given: Given, base: () => Given): Promise<KnownSetup | undefined> {
    for (const known of this.all.filter(({ key }) => this.cache.has(key))) {
      const found = differences(known.files, given.files);
      if (!(await fits(known, request, found))) continue;
      if (known.isBase) return known;
      // The result of a claim that has since been built upon is as good as a base's.
      const foreign = differences(known.files, base().files).filter((each) => isUntraceable(known, base(), each));
      if (foreign.length === 0) await this.save(Object.assign(known, { isBase: true }));
      const paths = new Set(foreign.map(({ path }) => path));
      const isSwayed = found.some((each) => paths.has(each.path) && isUntraceable(known, given, each));
      if (!isSwayed || isTrusted(known, given)) return known;
    }
    return undefined;
  }

  /** Whether a result that is yet to be made of `one` is likely to serve `other`, going by the last. */
  mayServe(one: Given, other: Given): boolean {
    const [last] = this.all;
    if (last?.footprint.history && one.digest !== other.digest) return false;
    return !differences(one.files, other.files).some((each) =>
      last ? affectsSetup(last.footprint, each) : toolRoleOf(each.path) === 'dependencies',
    );
  }

  /** One that cannot be written down only costs time after a restart. */
  private async save(known: KnownSetup, dropped: KnownSetup[] = []): Promise<void> {
    await this.inFolder(async (folder) => {
      for (const { key } of dropped) await rm(join(folder, key), { force: true });
      await writeFile(join(folder, known.key), serialize(known));
    }).catch(() => {});
  }

  private async inFolder(work: (folder: string) => Promise<void>): Promise<void> {
    const lease = await this.cache.lease(this.scope, async () => {});
    await work(lease.path).finally(lease.release);
  }
}

async function fits(known: KnownSetup, { source, whole, files }: SetupRequest, found: Difference[]): Promise<boolean> {
  const { footprint, bumpable } = known;
  if (footprint.history) return known.digest === whole.digest && found.length === 0;
  const affecting = found.filter((each) => affectsSetup(footprint, each));
  if (!affecting.every(({ path, kind }) => kind === 'text' && bumpable.has(path))) return false;
  const contents = await readContents(source.mirror, new Map(affecting.map(({ path }) => [path, files.get(path)])));
  return [...contents].every(
    ([path, { bytes }]) => splitVersions(path, decodeText(Buffer.from(bytes)))?.digest === bumpable.get(path),
  );
}
