import type { Mirror } from '@countersign/repo/git/mirror';
import { LRUCache } from 'lru-cache';
import { Branch } from '../landing/branch';
import { Comparisons } from '../landing/comparisons';
import { History } from './history';

const FETCH_MS = 300_000;
/** A commit that the repository lacks is asked for again after this long. */
const ASK_AGAIN_MS = 3_600_000;
/** These stand in for a HEAD that is detached, or that names a branch without commits. */
const USUAL_BRANCHES = ['main', 'master'];

/** What was last fetched from one repository. */
export class Copy {
  private readonly compare: Comparisons;
  private readonly obtained = new LRUCache<string, boolean>({ max: 100_000, ttl: ASK_AGAIN_MS });
  private readonly branches = new Map<string, { tip: string; read: Promise<Branch> }>();
  private fetching: Promise<unknown> = Promise.resolve();
  private tips = new Map<string, string>();
  private recent?: History;
  /** The branch that HEAD names. */
  head?: string;
  /** It changes whenever a branch or HEAD does. Absent until a fetch has succeeded. */
  state?: string;

  constructor(
    readonly mirror: Mirror,
    private readonly stopping: AbortSignal,
  ) {
    this.compare = new Comparisons(mirror);
  }

  /** Fetches every branch. */
  fetch(): Promise<void> {
    return this.inTurn(async (signal) => {
      await this.mirror.fetch(['+refs/heads/*:refs/heads/*'], signal);
      const head = await this.mirror.headBranch(signal);
      const listed = await this.mirror.git(['for-each-ref', '--format=%(refname:strip=2) %(objectname)', 'refs/heads']);
      const state = `${head}\n${listed}`;
      if (state === this.state) return;
      this.tips = new Map(listed.match(/.+/g)?.map((line) => line.split(' ') as [string, string]));
      [this.head, this.state, this.recent] = [head, state, undefined];
    });
  }

  history(): Promise<History> {
    return this.inTurn(async () => (this.recent ??= await History.read(this.mirror)));
  }

  get defaultBranch(): string | undefined {
    return this.head ?? USUAL_BRANCHES.find((each) => this.tips.has(each));
  }

  /** Undefined if there is no such branch. */
  async branch(name = this.defaultBranch): Promise<Branch | undefined> {
    const tip = name && this.tips.get(name);
    if (!name || !tip) return undefined;
    if (this.branches.get(name)?.tip !== tip) {
      const read = Branch.read(this.compare, name, tip);
      this.branches.set(name, { tip, read });
      read.catch(() => this.branches.delete(name));
    }
    return this.branches.get(name)?.read;
  }

  tipOf(name: string): string | undefined {
    return this.tips.get(name);
  }

  /** Work stays with the branch that it landed on, since a HEAD may move with each checkout, until that is a usual one. */
  stayingOn(name: string | undefined): string | undefined {
    return name && this.tips.has(name) && !USUAL_BRANCHES.includes(this.head ?? '') ? name : undefined;
  }

  /** Fetches a commit that may be on no branch, and says whether it is here now. */
  async obtain(commit: string): Promise<boolean> {
    const known = this.obtained.get(commit);
    if (known !== undefined) return known;
    const isHere = await this.hasAfter(commit, () =>
      this.inTurn((signal) => this.mirror.fetchCommits([commit], signal)),
    );
    this.obtained.set(commit, isHere);
    return isHere;
  }

  /** Whether the mirror has the commit, be it only once `fetch` is done. */
  async hasAfter(commit: string, fetch: () => Promise<void>): Promise<boolean> {
    if (await this.mirror.has(commit)) return true;
    await fetch();
    return this.mirror.has(commit);
  }

  private inTurn<Result>(work: (signal: AbortSignal) => Promise<Result>): Promise<Result> {
    const limited = (): Promise<Result> => work(AbortSignal.any([this.stopping, AbortSignal.timeout(FETCH_MS)]));
    return (this.fetching = this.fetching.then(limited, limited));
  }
}
