import { Inconclusive } from '@countersign/proof/inconclusive';
import { withoutPassword } from '@countersign/repo/addresses';
import type { History } from '@countersign/repo/git/history';
import { objectFormatOf } from '@countersign/repo/git/mirror';
import { LRUCache } from 'lru-cache';
import type { Bundles } from './bundles';
import type { MirrorCache, OpenMirror } from './mirror-cache';
import type { Whereabouts } from './whereabouts';

interface Wanted {
  commit: string;
  whereabouts: Whereabouts;
  /** A claim may be judged without it. */
  isOptional: boolean;
  bundles?: Bundles;
}

/** An optional submodule's address is tried again after this many times as long as it hung, so it slows few claims. */
const PATIENCE = 10;

/** Fetches the commits of submodules, each into the mirror of the place that has it. */
export class Submodules {
  private readonly failures = new LRUCache<string, string>({ max: 1000 });

  constructor(private readonly mirrors: MirrorCache) {}

  /** Answers with why no place gave the commit, if none did. `keep` is given what releases each mirror. */
  async fetch(
    { commit, whereabouts: { copies, addresses }, isOptional, bundles }: Wanted,
    keep: (release: () => Promise<void>) => void,
    signal: AbortSignal,
  ): Promise<{ opened: OpenMirror; history: History } | string> {
    const [key, started] = [JSON.stringify([commit, addresses]), performance.now()];
    const remembered = isOptional ? this.failures.get(key) : undefined;
    if (remembered) return remembered;

    const faults: string[] = [];
    for (const url of [...copies, ...addresses]) {
      const name = withoutPassword(url);
      const opened = await this.mirrors.open({ name, url }, objectFormatOf(commit), signal);
      keep(opened.release);
      try {
        // Asking each submodule's remote for its tags would add a round trip for each to every claim.
        const tags = opened.mirror.remembers(commit) ? 'known' : 'now';
        await bundles?.deliverIfSent(opened, commit);
        if ((await opened.obtain([commit])).length > 0)
          return { opened, history: await opened.history(commit, await opened.tags(tags)) };
        faults.push(`${name} does not have it`);
      } catch (error) {
        if (!(error instanceof Inconclusive)) throw error;
        faults.push(error.message.replace(/(?:fatal|error): |\n.*/gs, ''));
      }
    }
    const why = faults.join('; ') || 'its address is not one that this repository may send a verifier to';
    this.failures.set(key, why, { ttl: Math.ceil(PATIENCE * (performance.now() - started)) });
    return why;
  }
}
