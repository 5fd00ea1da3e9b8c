import type { Dispatch } from '@countersign/contracts/run';
import { Commit } from '@countersign/contracts/scalars';
import { redact } from '@countersign/gates/redact';
import { createMirror, Mirror, objectFormatOf } from '@countersign/repo/git/mirror';
import { LRUCache } from 'lru-cache';
import type { FolderCache, Lease } from '@countersign/sandbox/disk/folder-cache';
import { ClaimFailed, Inconclusive } from '@countersign/proof/inconclusive';

export type Repository = NonNullable<Dispatch['repository']>;
export type Claim = Pick<Dispatch, 'commit' | 'recheck'> & { repository: Repository };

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
  release(): Promise<void>;
}

const FETCH_TIMEOUT_MS = 15 * 60_000;

export class Mirrors {
  /** The last fetch that was queued for each mirror. */
  private readonly fetches = new Map<string, Promise<unknown>>();

  private readonly known = new LRUCache<string, Mirror>({ max: 100 });

  constructor(
    private readonly cache: FolderCache,
    private readonly environment: NodeJS.ProcessEnv,
  ) {}

  /** Throws ClaimFailed or Inconclusive. A recheck need not descend or differ, since it may be merged by now. */
  async open(claim: Claim, signal: AbortSignal): Promise<Source> {
    const { repository } = claim;
    const commit = Commit.safeParse(claim.commit).data;
    if (commit === undefined) throw new ClaimFailed('The claim names no commit. Claim again with its full id.');
    const pinned = Commit.optional().parse(repository.base);
    if (pinned !== undefined && pinned.length !== commit.length) throw unknownCommit(commit, repository);

    const { mirror, lease } = await this.lease(repository.url, objectFormatOf(commit));
    try {
      const fetch = <T>(work: (limit: AbortSignal) => Promise<T>): Promise<T> =>
        this.inTurn(lease, repository, signal, work);

      const ids = [...new Set([commit, pinned ?? commit])];
      const wanted = ids.filter((id) => !mirror.remembers(id));
      if (wanted.length > 0) await fetch((limit) => mirror.fetchCommits(wanted, limit));
      const held = wanted.length > 0 ? await mirror.held(ids) : ids;
      if (pinned !== undefined && !held.includes(pinned)) {
        throw new Inconclusive(
          `The base ${pinned} is not a commit of ${repository.name}. The assigner must push or move it.`,
        );
      }
      if (!held.includes(commit)) throw unknownCommit(commit, repository);

      const { follow } = repository;
      const base = follow === undefined ? pinned : await fetch((limit) => mirror.fetchBranch(follow, limit));
      if (base === undefined) throw new Inconclusive('The contract names neither a base nor a branch to follow.');
      const head = await (claim.recheck ? headToRecheck : headToJudge)(mirror, repository, base, commit);
      return { repository, mirror: lease.path, base, head, tree: await mirror.treeOf(head), release: lease.release };
    } catch (error) {
      await lease.release();
      throw error;
    }
  }

  /** One commit with nothing to compare it to: `commit`, or the one that the repository's HEAD names. */
  async openAt(repository: Repository, commit: string | undefined, signal: AbortSignal): Promise<Source> {
    const base = commit ?? (await this.headOf(repository, signal));
    return this.open({ repository: { ...repository, base, follow: undefined }, commit: base, recheck: true }, signal);
  }

  private async headOf(repository: Repository, signal: AbortSignal): Promise<string> {
    const { mirror, lease } = await this.lease(repository.url, 'sha1');
    const asked = this.inTurn(lease, repository, signal, (limit) => mirror.remoteHead(limit));
    const head = await asked.finally(lease.release);
    if (head === undefined) throw new Inconclusive(`The HEAD of ${repository.name} names no commit. Make or push one.`);
    return head;
  }

  private async lease(url: string, format: string): Promise<{ mirror: Mirror; lease: Lease }> {
    const key = `${format} ${url}`;
    const lease = await this.cache.lease(key, (folder) => {
      this.known.delete(key);
      return createMirror(folder, format);
    });
    const mirror = this.known.get(key) ?? new Mirror(lease.path, url, this.environment);
    this.known.set(key, mirror);
    return { mirror, lease };
  }

  private async inTurn<T>(
    lease: Lease,
    { name }: Repository,
    signal: AbortSignal,
    work: (limit: AbortSignal) => Promise<T>,
  ): Promise<T> {
    const turn = Promise.allSettled([this.fetches.get(lease.path)]).then(async () => {
      const result = await withTimeLimit(FETCH_TIMEOUT_MS, signal, work);
      lease.remeasure();
      return result;
    });
    this.fetches.set(lease.path, turn);
    try {
      return await turn;
    } catch (cause) {
      signal.throwIfAborted();
      throw new Inconclusive(`Could not fetch from ${name}: ${redact((cause as Error).message)}`, { cause });
    } finally {
      if (this.fetches.get(lease.path) === turn) this.fetches.delete(lease.path);
    }
  }
}

async function withTimeLimit<T>(ms: number, signal: AbortSignal, work: (limit: AbortSignal) => Promise<T>): Promise<T> {
  signal.throwIfAborted();
  const limit = new AbortController();
  const timer = setTimeout(() => limit.abort(), ms);
  signal.addEventListener('abort', () => limit.abort(), { signal: limit.signal });
  try {
    return await work(limit.signal);
  } finally {
    clearTimeout(timer);
    limit.abort();
  }
}

const unknownCommit = (commit: string, { name }: Repository): ClaimFailed =>
  new ClaimFailed(`${commit} is not a commit of ${name}. Commit your work, push it there, and claim that commit.`);

async function headToJudge(mirror: Mirror, repository: Repository, base: string, commit: string): Promise<string> {
  const { base: pinned, follow } = repository;
  if (pinned !== undefined && (await mirror.mergeBase(pinned, commit)) !== pinned) {
    throw new ClaimFailed(`${commit} does not descend from the base ${pinned}. Rebase onto the base and claim again.`);
  }
  const head = follow === undefined ? commit : await mergeOnto(mirror, base, commit, follow);
  if (await mirror.sameTree(base, head)) {
    const against = follow === undefined ? `the base ${base}` : `the tip of ${follow}, ${base}`;
    throw new ClaimFailed(`${commit} changes nothing against ${against}. Claim the commit that holds your work.`);
  }
  return head;
}

async function headToRecheck(mirror: Mirror, { follow }: Repository, base: string, commit: string): Promise<string> {
  if (follow === undefined) return commit;
  // A squashed merge that was edited later conflicts with the commit that it came from. The branch is what counts now.
  return mergeOnto(mirror, base, commit, follow).catch((error) => {
    if (error instanceof ClaimFailed) return base;
    throw error;
  });
}

async function mergeOnto(mirror: Mirror, tip: string, commit: string, branch: string): Promise<string> {
  const fork = await mirror.mergeBase(tip, commit);
  if (fork === tip) return commit;
  if (fork === commit) return tip;
  const advice = `Rebase onto ${branch} and claim again.`;
  if (fork === undefined) throw new ClaimFailed(`${commit} shares no history with ${branch}. ${advice}`);
  const result = await mirror.merge(tip, commit);
  if ('merged' in result) return result.merged;
  throw new ClaimFailed(`${commit} conflicts with ${branch} in ${result.conflicts.slice(0, 20).join(', ')}. ${advice}`);
}
