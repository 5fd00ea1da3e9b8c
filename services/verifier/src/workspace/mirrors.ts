import type { Stacked } from '@countersign/contracts/foundation';
import type { Dispatch } from '@countersign/contracts/run';
import { Commit } from '@countersign/contracts/scalars';
import type { CheckoutFacts } from '@countersign/proof/brief';
import { ClaimFailed, Inconclusive } from '@countersign/proof/inconclusive';
import { SHALLOW } from '@countersign/repo/git/local-repository';
import type { Logins } from '@countersign/repo/git/logins';
import { objectFormatOf, type RemoteRef } from '@countersign/repo/git/mirror';
import type { CommitContents } from '@countersign/repo/git/read-commit';
import type { Shelf } from '@countersign/sandbox/disk/folder-cache';
import { LRUCache } from 'lru-cache';
import { workersIn } from '../disk/worker-folder';
import type { PoolSettings } from '../settings';
import { Assembly, type Stores } from './assembly';
import type { Bundles } from './bundles';
import { requireCombined } from './combined';
import { chooseCommits } from './heads';
import { MirrorCache, type OpenMirror } from './mirror-cache';
import { Submodules } from './submodules';
import { blame, type WholeCommit } from './whole-commit';

export type Repository = NonNullable<Dispatch['repository']>;
export type Claim = Pick<Dispatch, 'commit' | 'recheck' | 'combination' | 'builds_on' | 'stacked' | 'bundled'> & {
  repository: Repository;
  /** Present when the commit was sent in one. Beside `builds_on`, only `bundled` says that it is this commit. */
  bundles?: Bundles;
};

/** A claim's commits in our own mirror, which stays on disk until `release`. */
export interface Source {
  repository: Repository;
  /** A bare repository in which no claim's code has run, so git may be run in it. */
  mirror: string;
  /** The pinned base, or the followed branch's tip. */
  start: string;
  startTree: string;
  /** What the claim is compared with: `start`, with the work that the task builds on. */
  base: string;
  stacked?: Stacked;
  /** What is judged: the claimed commit, or its merge onto `base`. */
  head: string;
  /** The id of its files. */
  tree: string;
  /** Those are not the claimed commit's. */
  isMerged: boolean;
  /** All that a checkout of `base` or `head` holds. */
  whole(commit: string): WholeCommit;
  checkout: CheckoutFacts;
  /** The commit came in a bundle, which only those who assign work can send. */
  bundled?: boolean;
  release(): Promise<void>;
}

const REMEMBERED_FILES = 100_000;
const ANSWER_MS = 60_000;

export class Mirrors {
  private constructor(
    private readonly cache: MirrorCache,
    private readonly stores: Stores,
    private readonly logins?: Logins,
  ) {}

  static in(mirrors: Shelf, histories: Shelf, { environment, limits, data }: PoolSettings): Mirrors {
    const cache = new MirrorCache(mirrors, environment, workersIn(data));
    return new Mirrors(cache, {
      submodules: new Submodules(cache),
      histories,
      contents: new LRUCache<string, CommitContents>({
        maxSize: REMEMBERED_FILES,
        sizeCalculation: ({ files }) => files.size + 1,
      }),
      diskBytes: limits.diskBytes,
    });
  }

  /** The same mirrors, for one job. Its logins are for its repository, and never for a submodule. */
  using(logins: Logins): Mirrors {
    return new Mirrors(this.cache, this.stores, logins);
  }

  /** Throws ClaimFailed or Inconclusive. A recheck need not descend or differ, since it may be merged by now. */
  async open(claim: Claim, signal: AbortSignal): Promise<Source> {
    const { repository } = claim;
    const commit = Commit.safeParse(claim.commit).data;
    if (commit === undefined) throw new ClaimFailed('The claim names no commit. Claim again with its full id.');
    const pinned = Commit.optional().parse(repository.base);
    if (pinned !== undefined && pinned.length !== commit.length) throw unknownCommit(commit, repository);

    const opened = await this.cache.open(repository, objectFormatOf(commit), signal, this.logins);
    const releases = [opened.release];
    const release = async (): Promise<void> => void (await Promise.all(releases.splice(0).map((each) => each())));
    try {
      const bundled = claim.bundles !== undefined && (claim.bundled === true || !claim.builds_on?.length);
      const sent = bundled ? await claim.bundles?.deliver(opened, commit) : undefined;
      // Each is a round trip to the remote. A failure of the fetch is the one to report.
      const tags = sent?.standalone ? Promise.resolve([]) : opened.tags('now');
      const asked = tags.catch(() => {});
      if (claim.combination) await requireCombined(opened, repository, commit, claim.combination).finally(() => asked);
      const start = await fetchBase(opened, repository, pinned, commit).finally(() => asked);
      const { base, head, stacked } = await chooseCommits(opened, { ...claim, commit }, start);
      const top = {
        url: repository.url,
        fence: repository.fence,
        opened,
        bundles: claim.bundles,
        history: await opened.history(base, await tags),
      };
      const assembly = new Assembly(this.stores, top, (each) => releases.push(each), signal);
      const wholes = new Map<string, WholeCommit>();
      for (const id of new Set([base, head])) {
        wholes.set(id, await assembly.gather(id).catch((error: unknown) => Promise.reject(blame(error, id, base))));
      }
      const { mirror } = opened;
      const [tree, startTree] = await Promise.all([mirror.treeOf(head), mirror.treeOf(start)]);
      const isMerged = head !== commit && tree !== (await mirror.treeOf(commit));
      const submodules = [...wholes.values()].flatMap(({ parts }) => parts.slice(1).map(({ path }) => path));
      return {
        ...{ repository, mirror: mirror.directory, bundled, release },
        ...{ start, startTree, base, stacked, head, tree, isMerged },
        whole: (id) => wholes.get(id) as WholeCommit,
        checkout: { submodules: [...new Set(submodules)], absent: assembly.absent, holds: assembly.holds },
      };
    } catch (error) {
      await release();
      throw error;
    }
  }

  /** One commit with nothing to compare it to: `commit`, or the one that the repository's HEAD names. */
  async openAt(
    repository: Repository,
    commit: string | undefined,
    signal: AbortSignal,
    bundles?: Bundles,
  ): Promise<Source> {
    const base = commit ?? (await this.headOf(repository, signal));
    if (!base) throw new Inconclusive(`The HEAD of ${repository.name} names no commit. Make or push one.`);
    return this.open(
      { repository: { ...repository, base, follow: undefined }, commit: base, recheck: true, bundles },
      signal,
    );
  }

  /** The followed branch as it is now. */
  async openTip(repository: Repository, signal: AbortSignal): Promise<Source> {
    const tip = await this.headOf(repository, signal);
    if (!tip) throw new Inconclusive(`${repository.name} has no branch ${repository.follow} any more.`);
    return this.openAt(repository, tip, signal);
  }

  /** The commit that the followed branch, or else HEAD, names, if any. Throws Inconclusive where the URL cannot be read. */
  async headOf(repository: Repository, signal: AbortSignal): Promise<string | undefined> {
    const { mirror, inTurn, release } = await this.cache.open(repository, 'sha1', signal, this.logins);
    const ref = repository.follow === undefined ? 'HEAD' : `refs/heads/${repository.follow}`;
    const ask = (limit: AbortSignal): Promise<RemoteRef[]> =>
      mirror.listRemote([ref], AbortSignal.any([limit, AbortSignal.timeout(ANSWER_MS)]));
    return (await inTurn(ask).finally(release)).find(({ name }) => name === ref)?.id;
  }
}

/** Fetches the claimed commit too. */
async function fetchBase(
  opened: OpenMirror,
  repository: Repository,
  pinned: string | undefined,
  commit: string,
): Promise<string> {
  const { name, follow } = repository;
  const held = await opened.obtain([...new Set([commit, pinned ?? commit])]);
  if (pinned !== undefined && !held.includes(pinned)) {
    const advice = opened.local?.shallow ? `That ${SHALLOW}` : 'The assigner must push or move it.';
    throw new Inconclusive(`The base ${pinned} is not a commit of ${name}. ${advice}`);
  }
  if (!held.includes(commit)) throw unknownCommit(commit, repository);
  const base = follow === undefined ? pinned : await opened.inTurn((limit) => opened.mirror.fetchBranch(follow, limit));
  if (base === undefined) throw new Inconclusive('The contract names neither a base nor a branch to follow.');
  return base;
}

const unknownCommit = (commit: string, { name }: Repository): ClaimFailed =>
  new ClaimFailed(`${commit} is not a commit of ${name}. Commit your work, push it there, and claim that commit.`);
