import { hash } from 'node:crypto';
import { realpath } from 'node:fs/promises';
import { redact } from '@countersign/gates/redact';
import { Inconclusive } from '@countersign/proof/inconclusive';
import { UnusableClone } from '@countersign/repo/git/git';
import { askForTags, fetchHistory, type History, knownTags } from '@countersign/repo/git/history';
import type { LocalRepository } from '@countersign/repo/git/local-repository';
import type { Logins } from '@countersign/repo/git/logins';
import type { Mirror } from '@countersign/repo/git/mirror';
import { planMirror } from '@countersign/repo/git/plan-mirror';
import type { Shelf } from '@countersign/sandbox/disk/folder-cache';
import { LRUCache } from 'lru-cache';

/** A mirror that stays on disk until `release`. Where its remote fails, its methods throw Inconclusive. */
export interface OpenMirror {
  mirror: Mirror;
  /** The repository that it mirrors, if that is on this machine. */
  local?: LocalRepository;
  /** Does `work` when nothing else writes in the mirror. */
  inTurn<T>(work: (limit: AbortSignal) => Promise<T>): Promise<T>;
  /** Fetches what it lacks of these commits, and answers those that it then has. */
  obtain(ids: string[]): Promise<string[]>;
  /** The tags that the remote has now, or those that it had when it was last asked. It does not wait for a fetch. */
  tags(which: 'now' | 'known'): Promise<History['tags']>;
  history(base: string, tags: History['tags']): Promise<History>;
  release(): Promise<void>;
}

interface Known {
  mirror: Mirror;
  histories: LRUCache<string, History>;
}

const FETCH_TIMEOUT_MS = 15 * 60_000;

/** One mirror for each address, of a repository or a submodule. */
export class MirrorCache {
  /** The last fetch that was queued for each mirror. */
  private readonly fetches = new Map<string, Promise<unknown>>();

  private readonly known = new LRUCache<string, Known>({ max: 500 });

  constructor(
    private readonly cache: Shelf,
    private readonly environment: NodeJS.ProcessEnv,
    /** It holds the mirrors of every project, which are repositories that an address could name. */
    private readonly workers: string,
  ) {}

  async open(
    { name, url }: { name: string; url: string },
    format: string,
    signal: AbortSignal,
    logins?: Logins,
  ): Promise<OpenMirror> {
    const plan = await planMirror(url, format);
    if (plan.local && (await realpath(plan.local.gitFolder)).startsWith(`${await realpath(this.workers)}/`))
      throw new Inconclusive(`Could not fetch from ${name}: it is in the verifier's own data folder.`);
    const lease = await this.cache.lease(plan.key, (folder) => {
      this.known.delete(plan.key);
      return plan.create(folder);
    });
    const shared = this.known.get(plan.key) ?? {
      mirror: plan.open(lease.path, this.environment),
      histories: new LRUCache<string, History>({ max: 20 }),
    };
    this.known.set(plan.key, shared);
    const [mirror, histories] = [shared.mirror.using(logins), shared.histories];

    const inQueue = <T>(queue: string, work: (limit: AbortSignal) => Promise<T>): Promise<T> =>
      this.queue(queue, () => withTimeLimit(FETCH_TIMEOUT_MS, signal, work)).catch((cause: Error) => {
        signal.throwIfAborted();
        const lead = cause instanceof UnusableClone ? '' : `Could not fetch from ${name}: `;
        throw new Inconclusive(lead + redact(cause.message), { cause });
      });
    const inTurn: OpenMirror['inTurn'] = (work) => inQueue(lease.path, work).finally(lease.remeasure);

    async function obtain(ids: string[]): Promise<string[]> {
      const wanted = ids.filter((id) => !mirror.remembers(id));
      if (wanted.length === 0) return ids;
      await inTurn((limit) => mirror.fetchCommits(wanted, limit));
      return mirror.held(ids);
    }

    async function tags(which: 'now' | 'known'): Promise<History['tags']> {
      const known = await knownTags(mirror);
      if (known && which === 'known') return known;
      return inQueue(`tags of ${lease.path}`, (limit) => askForTags(mirror, limit)).catch((error: unknown) => {
        // What has been fetched can be judged while the remote is away.
        if (known && error instanceof Inconclusive) return known;
        throw error;
      });
    }

    async function history(base: string, offered: History['tags']): Promise<History> {
      const key = hash('sha256', JSON.stringify([base, offered]));
      const found = histories.get(key) ?? (await inTurn((limit) => fetchHistory(mirror, base, offered, limit)));
      histories.set(key, found);
      return found;
    }

    return { mirror, local: plan.local, inTurn, obtain, tags, history, release: lease.release };
  }

  private async queue<T>(folder: string, work: () => Promise<T>): Promise<T> {
    const turn = Promise.allSettled([this.fetches.get(folder)]).then(work);
    this.fetches.set(folder, turn);
    try {
      return await turn;
    } finally {
      if (this.fetches.get(folder) === turn) this.fetches.delete(folder);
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
