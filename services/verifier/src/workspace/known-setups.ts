import { readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { deserialize, serialize } from 'node:v8';
import { affectsSetup } from '@countersign/proof/footprint';
import { type Difference, differences } from '@countersign/repo/paths/differences';
import { toolRoleOf } from '@countersign/repo/paths/names';
import { decodeText } from '@countersign/repo/text';
import type { Shelf } from '@countersign/sandbox/disk/folder-cache';
import { descendsFrom } from './descent';
import type { Source } from './mirrors';
import { type Entry, readContents } from './overlays';
import { splitVersions } from './own-versions';
import { givenFiles, type SetupInputs, type SetupRequest } from './setup-inputs';
import { keepsPackages, type Share } from './setup-seeds';

/** What a setup was given, or would be. */
export interface Given {
  files: Map<string, Pick<Entry, 'mode' | 'id' | 'bytes'>>;
  /** That of the commit. */
  digest: string;
  /** Absent if there were overlays. */
  commit?: string;
  /** The claim for which it was asked. */
  claim: Pick<Source, 'base' | 'head' | 'bundled'>;
}

/** A result that is, or was, in the cache under `key`. */
export interface KnownSetup extends Given, SetupInputs {
  key: string;
  startedAt: number;
  /** It started from what a result that its claim's base answers for had fetched. */
  isSeeded: boolean;
}

/** A request, with what it and its plain base give the setup. */
export interface Asked {
  request: SetupRequest;
  given: Given;
  base(): Given;
}

const MOST_KNOWN = 16;

export function givenBy(request: SetupRequest): Given {
  const { source, whole, files } = request;
  const { base, head, bundled } = source;
  const commit = differences(whole.files, files).length === 0 ? whole.parts[0]?.commit : undefined;
  const entries = [...givenFiles(request)].map(([path, { mode, id, bytes }]) => [path, { mode, id, bytes }] as const);
  return { files: new Map(entries), digest: whole.digest, commit, claim: { base, head, bundled } };
}

export const isBase = ({ commit, claim }: Given): boolean => commit === claim.base;

/** Whether `made` is the base of `user`, or a version of its claim. A base's runs serve other claims too. */
export const isOwn = (made: Given, user: Given): boolean =>
  made.claim.base === user.claim.base && (isBase(made) || (made.claim.head === user.claim.head && !isBase(user)));

/** Whether a claim has nothing to fear from the base of another. The snapshots of a hook do not descend from each other. */
const acceptsBaseOf = async ({ claim }: Given, { source }: SetupRequest): Promise<boolean> =>
  (claim.bundled && source.bundled) || descendsFrom(source, source.base, claim.base);

/** Whether a setup could have noticed this difference without leaving a trace. */
const isUntraceable = ({ files, footprint }: KnownSetup, other: Given, { path, kind, folder }: Difference): boolean =>
  kind !== 'text' ||
  (footprint.listed.has(folder) &&
    !footprint.read.has(path) &&
    files.get(path)?.bytes !== other.files.get(path)?.bytes);

const affectsMost = ({ path, kind, folder }: Difference): boolean =>
  toolRoleOf(path) === 'dependencies' || (kind !== 'text' && folder === '.');

/** The results of one setup on one host, newest first. Their list outlives the worker, in a folder of the same cache. */
export class KnownSetups {
  /** It counts the results, so that a caller can tell that one came while it searched. */
  added = 0;

  private constructor(
    private readonly cache: Shelf,
    private readonly scope: string,
    private all: KnownSetup[],
  ) {}

  static async open(cache: Shelf, scope: string): Promise<KnownSetups> {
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
    const base = kept.find(isBase);
    const before = this.all;
    this.all = kept.filter((each, at) => at < MOST_KNOWN || each === base);
    this.added++;
    const dropped = before.filter((each) => !this.all.includes(each));
    await this.save(made, dropped);
  }

  /** The result that the request would get by itself, if it is still in the cache. */
  async find(asked: Asked): Promise<KnownSetup | undefined> {
    const { request, given, base } = asked;
    for (const known of this.all.filter(({ key }) => this.cache.has(key))) {
      const found = differences(known.files, given.files);
      if (!(await fits(known, request, found)) || (known.isSeeded && !(await acceptsBaseOf(known, request)))) continue;
      if (isOwn(known, given) || (await this.isAccepted(known, asked))) return known;
      const foreign = new Set(differences(known.files, base().files).map(({ path }) => path));
      if (!found.some((each) => foreign.has(each.path) && isUntraceable(known, given, each))) return known;
    }
    return undefined;
  }

  /** An accepted result from whose downloads the request may start, for the same dependencies if there is one. */
  async seedFor(asked: Asked): Promise<{ known: KnownSetup; share: Share } | undefined> {
    const { request, given } = asked;
    let forOthers: KnownSetup | undefined;
    for (const known of this.all.filter(({ key }) => this.cache.has(key))) {
      const found = differences(known.files, given.files).filter((each) => affectsSetup(known.footprint, each));
      // What was made from a file that is gone would stay.
      if (found.some(({ path }) => known.footprint.read.has(path) && !given.files.has(path))) continue;
      const ofTools = found.filter(({ path }) => ['build', 'dependencies'].includes(toolRoleOf(path) ?? ''));
      const isSame = await differInVersions(known, request, ofTools);
      if (!isSame && forOthers) continue;
      if ((known.isSeeded && !(await acceptsBaseOf(known, request))) || !(await this.isAccepted(known, asked)))
        continue;
      if (isSame) return { known, share: keepsPackages(known, found) ? 'installed' : 'fetched' };
      forOthers = known;
    }
    return forOthers && { known: forOthers, share: 'unseen' };
  }

  /** Whether a result that is yet to be made of `one` is likely to serve `other`, going by the last. */
  mayServe(one: Given, other: Given): boolean {
    const [last] = this.all;
    if (last?.footprint.history && one.digest !== other.digest) return false;
    return !differences(one.files, other.files).some((each) =>
      last ? affectsSetup(last.footprint, each) : affectsMost(each),
    );
  }

  /** Whether it was made of the request's base or of a commit before that. A claim's becomes so once it is built upon. */
  private async isAccepted(known: KnownSetup, { request, base }: Asked): Promise<boolean> {
    const { source } = request;
    if (isBase(known)) return acceptsBaseOf(known, request);
    if (differences(known.files, base().files).length > 0)
      return known.commit !== undefined && descendsFrom(source, source.base, known.commit);
    await this.save(Object.assign(known, { commit: source.base, claim: base().claim }));
    return true;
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

async function fits(known: KnownSetup, request: SetupRequest, found: Difference[]): Promise<boolean> {
  const { footprint, bumpable } = known;
  if (footprint.history) return known.digest === request.whole.digest && found.length === 0;
  const affecting = found.filter((each) => affectsSetup(footprint, each));
  return affecting.every(({ path }) => bumpable.has(path)) && differInVersions(known, request, affecting);
}

/** Whether these are all manifests in which nothing differs but the project's own version. */
async function differInVersions(
  { digests }: KnownSetup,
  { source, files }: SetupRequest,
  found: Difference[],
): Promise<boolean> {
  if (!found.every(({ path, kind }) => kind === 'text' && digests.has(path))) return false;
  const contents = await readContents(source.mirror, new Map(found.map(({ path }) => [path, files.get(path)])));
  return [...contents].every(
    ([path, { bytes }]) => splitVersions(path, decodeText(Buffer.from(bytes)))?.digest === digests.get(path),
  );
}
