import type { Dispatch } from '@countersign/contracts/run';
import { Commit } from '@countersign/contracts/scalars';
import type { CheckoutFacts } from '@countersign/proof/brief';
import { ClaimFailed, Inconclusive } from '@countersign/proof/inconclusive';
import { shallowEnds } from '@countersign/repo/git/history';
import { SHALLOW } from '@countersign/repo/git/local-repository';
import { objectFormatOf, type RemoteRef } from '@countersign/repo/git/mirror';
import type { CommitContents } from '@countersign/repo/git/read-commit';
import type { FolderCache } from '@countersign/sandbox/disk/folder-cache';
import { LRUCache } from 'lru-cache';
import type { PoolSettings } from '../settings';
import { Assembly, type Stores } from './assembly';
import type { Bundles } from './bundles';
import { requireCombined } from './combined';
import { MirrorCache, type OpenMirror } from './mirror-cache';
import { Submodules } from './submodules';
import { blame, type WholeCommit } from './whole-commit';

export type Repository = NonNullable<Dispatch['repository']>;
export type Claim = Pick<Dispatch, 'commit' | 'recheck' | 'combination'> & {
  repository: Repository;
  /** Present when the commit was sent in one. */
  bundles?: Bundles;
};

/** A claim's commits in our own mirror, which stays on disk until `release`. */
export interface Source {
  repository: Repository;
  /** A bare repository in which no claim's code has run, so git may be run in it. */
  mirror: string;
  /** The pinned base, or the followed branch's tip. */
  base: string;
  /** What is judged: the claimed commit, or its merge onto the followed branch. */
  head: string;
  /** The id of its files. */
  tree: string;
  baseTree: string;
  /** All that a checkout of `base` or `head` holds. */
  whole(commit: string): WholeCommit;
  checkout: CheckoutFacts;
  /** The commit came in a bundle, which only those who assign work can send. */
  bundled?: boolean;
  release(): Promise<void>;
}

/** The claim does not merge onto `tip`, the followed branch's. */
export class Conflict extends ClaimFailed {
  constructor(
    message: string,
    readonly tip: string,
  ) {
    super(message);
  }
}

const REMEMBERED_FILES = 100_000;
const ANSWER_MS = 60_000;

export class Mirrors {
  private readonly cache: MirrorCache;
  private readonly stores: Stores;

  constructor(mirrors: FolderCache, histories: FolderCache, { environment, limits }: PoolSettings) {
    this.cache = new MirrorCache(mirrors, environment);
    this.stores = {
      submodules: new Submodules(this.cache),
      histories,
      contents: new LRUCache<string, CommitContents>({
        maxSize: REMEMBERED_FILES,
        sizeCalculation: ({ files }) => files.size + 1,
      }),
      diskBytes: limits.diskBytes,
    };
  }

  /** Throws ClaimFailed or Inconclusive. A recheck need not descend or differ, since it may be merged by now. */
  async open(claim: Claim, signal: AbortSignal): Promise<Source> {
    const { repository } = claim;
    const commit = Commit.safeParse(claim.commit).data;
    if (commit === undefined) throw new ClaimFailed('The claim names no commit. Claim again with its full id.');
    const pinned = Commit.optional().parse(repository.base);
    if (pinned !== undefined && pinned.length !== commit.length) throw unknownCommit(commit, repository);

    const opened = await this.cache.open(repository, objectFormatOf(commit), signal);
    const releases = [opened.release];
    const release = async (): Promise<void> => void (await Promise.all(releases.splice(0).map((each) => each())));
    try {
      const sent = await claim.bundles?.deliver(opened, commit);
      // Each is a round trip to the remote. A failure of the fetch is the one to report.
      const tags = sent?.standalone ? Promise.resolve([]) : opened.tags('now');
      const asked = tags.catch(() => {});
      if (claim.combination) await requireCombined(opened, repository, commit, claim.combination).finally(() => asked);
      const base = await fetchBase(opened, repository, pinned, commit).finally(() => asked);
      const head = await (claim.recheck ? headToRecheck : headToJudge)(opened, repository, base, commit);
      const top = {
        url: repository.url,
        opened,
        bundles: claim.bundles,
        history: await opened.history(base, await tags),
      };
      const assembly = new Assembly(this.stores, top, (each) => releases.push(each), signal);
      const wholes = new Map<string, WholeCommit>();
      for (const id of new Set([base, head])) {
        wholes.set(id, await assembly.gather(id).catch((error: unknown) => Promise.reject(blame(error, id, base))));
      }
      const [tree, baseTree] = await Promise.all([opened.mirror.treeOf(head), opened.mirror.treeOf(base)]);
      const submodules = [...wholes.values()].flatMap(({ parts }) => parts.slice(1).map(({ path }) => path));
      return {
        bundled: claim.bundles !== undefined,
        ...{ repository, mirror: opened.mirror.directory, base, head, tree, baseTree, release },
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
    const { mirror, inTurn, release } = await this.cache.open(repository, 'sha1', signal);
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

/** The newest commit that both descend from, if there is one. A history that is cut off does not show that there is none. */
async function forkOf(
  { mirror }: OpenMirror,
  { name }: Repository,
  base: string,
  commit: string,
): Promise<string | undefined> {
  const fork = await mirror.mergeBase(base, commit);
  if (fork !== undefined) return fork;
  if ((await Promise.all([base, commit].map((id) => shallowEnds(mirror, id)))).flat().length === 0) return undefined;
  throw new Inconclusive(`Whether ${commit} builds on ${base} cannot be told, since ${name} ${SHALLOW}`);
}

const unknownCommit = (commit: string, { name }: Repository): ClaimFailed =>
  new ClaimFailed(`${commit} is not a commit of ${name}. Commit your work, push it there, and claim that commit.`);

async function headToJudge(opened: OpenMirror, repository: Repository, base: string, commit: string): Promise<string> {
  const { base: pinned, follow } = repository;
  if (pinned !== undefined && (await forkOf(opened, repository, pinned, commit)) !== pinned) {
    throw new ClaimFailed(`${commit} does not descend from the base ${pinned}. Rebase onto the base and claim again.`);
  }
  const head = follow === undefined ? commit : await mergeOnto(opened, repository, base, commit);
  if (await opened.mirror.sameTree(base, head)) {
    const against = follow === undefined ? `the base ${base}` : `the tip of ${follow}, ${base}`;
    throw new ClaimFailed(`${commit} changes nothing against ${against}. Claim the commit that holds your work.`);
  }
  return head;
}

async function headToRecheck(
  opened: OpenMirror,
  repository: Repository,
  base: string,
  commit: string,
): Promise<string> {
  if (repository.follow === undefined) return commit;
  // A squashed merge that was edited later conflicts with the commit that it came from. The branch is what counts now.
  return mergeOnto(opened, repository, base, commit).catch((error) => {
    if (error instanceof ClaimFailed) return base;
    throw error;
  });
}

async function mergeOnto(opened: OpenMirror, repository: Repository, tip: string, commit: string): Promise<string> {
  const { follow: branch } = repository;
  const fork = await forkOf(opened, repository, tip, commit);
  if (fork === tip) return commit;
  if (fork === commit) return tip;
  const advice = `Rebase onto ${branch} and claim again.`;
  if (fork === undefined) throw new ClaimFailed(`${commit} shares no history with ${branch}. ${advice}`);
  // A partial clone may lack the files that the merge starts from.
  if (opened.local?.isPartial) await opened.obtain([fork]);
  const result = await opened.mirror.merge(tip, commit);
  if ('merged' in result) return result.merged;
  const paths = result.conflicts.slice(0, 20).join(', ');
  throw new Conflict(`${commit} conflicts with ${branch} in ${paths}. ${advice}`, tip);
}
