import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { shellQuote } from '@countersign/local/run';
import { Inconclusive } from '@countersign/proof/inconclusive';
import { git } from '@countersign/repo/git/git';
import type { Tree } from '@countersign/repo/git/trees';
import { isWithin } from '@countersign/repo/paths/is-within';
import { toolRoleOf } from '@countersign/repo/paths/names';
import { partsOf } from '@countersign/sandbox/disk/confined-files';
import { HOME, type Sandbox, WORKSPACE } from '@countersign/sandbox/sandbox';
import { makeOwned } from '@countersign/sandbox/user';
import type { CleanContext } from '../clean-context';
import { cleanLog } from '../steps/log';
import type { Source } from '../workspace/mirrors';
import { FRESH_MS } from '../workspace/setups';

/** Go finds what it has built by the hash of all that went in, so no entry of its cache is ever stale. */
const GO_CACHE = '~/.cache/go-build';
const KEPT = '/countersign/cache';
/** The files of the base that wrote a cache. */
const LISTING = 'base.json';
const COPY_SECONDS = 600;
const MOST_ANCESTORS = 200;
/** Older than any file of a checkout, even one that a cached set-up gave. */
const AGE_SECONDS = (2 * FRESH_MS) / 1000;

const insideOf = (path: string): string =>
  path.startsWith('~/') ? `${HOME}/${partsOf(path.slice(2)).join('/')}` : `${WORKSPACE}/${partsOf(path).join('/')}`;

/**
 * Whether what was built from `then` can do no harm among the files of `now`. A build tool makes anew what is older
 * than its sources, but it does not remove what it made from a file that is gone, or by a rule that has changed.
 */
export function fits(then: Tree, now: Tree, caches: string[]): boolean {
  const mustStay = (path: string): boolean =>
    (toolRoleOf(path) ?? 'ci') !== 'ci' || caches.some((cache) => isWithin(`${WORKSPACE}/${path}`, insideOf(cache)));
  const changed = [...now].filter(([path, { id }]) => then.get(path)?.id !== id);
  return [...then.keys()].every((path) => now.has(path)) && !changed.some(([path]) => mustStay(path));
}

/** The build caches of one claim's checkouts. Folders are copied in the sandbox, where no link leads anywhere else. */
export class BuildCaches {
  private readonly paths: string[];
  private readonly savedAfter = new Set<string>();

  /** Only claims whose `inputs` are the same share caches, and one base's serve none but its descendants. */
  constructor(
    private readonly context: CleanContext,
    private readonly source: Source,
    private readonly base: { commit: string; files: Tree },
    private readonly inputs: unknown,
    private readonly signal: AbortSignal,
  ) {
    const hasGo = [...base.files.keys()].some((path) => /(^|\/)go\.mod$/.test(path));
    this.paths = [...new Set([...(source.repository.caches ?? []), ...(hasGo ? [GO_CACHE] : [])])];
  }

  async restore(checkout: Sandbox, files: Tree): Promise<void> {
    if (this.paths.length === 0) return;
    const { context, source } = this;
    const args = ['rev-list', '--first-parent', `--max-count=${MOST_ANCESTORS}`, this.base.commit];
    const commit = (await git(args, { cwd: source.mirror }))
      .split('\n')
      .find((id) => context.caches.has(this.keyOf(id)));
    if (!commit) return;
    const lease = await context.caches.lease(this.keyOf(commit), async () => {});
    try {
      const then: Tree = new Map(JSON.parse(await readFile(join(lease.path, LISTING), 'utf8')));
      const isFit = fits(then, files, this.paths);
      const script = this.eachPath((path, inside, kept) => {
        const copy = `if [[ -d ${kept} ]] && mkdir -p ${inside}; then cp -au --reflink=auto ${kept}/. ${inside}; fi`;
        // Go keeps the results of tests there too. This is how `go clean -testcache` voids them.
        if (path === GO_CACHE) return `${copy}; [[ ! -d ${inside} ]] || date +%s%N >${inside}/testexpire.txt`;
        return isFit ? copy : '';
      });
      await this.run(checkout, script, join(lease.path, 'files'), false);
    } finally {
      await lease.release();
    }
  }

  /** Keeps the caches of a checkout of the base, once after each step. A cache that cannot be kept only costs time. */
  async save(checkout: Sandbox, step: string, openedAt: number): Promise<void> {
    if (this.paths.length === 0 || this.savedAfter.has(step)) return;
    this.savedAfter.add(step);
    const aged = Math.floor(Date.now() / 1000 - AGE_SECONDS);
    const script = this.eachPath((path, inside, kept) => {
      const age = path === GO_CACHE ? '' : `find ${kept} -exec touch -h -d @${aged} {} +;`;
      return `if [[ -d ${inside} ]]; then cp -a --reflink=auto ${inside}/. ${kept}; ${age} fi`;
    });
    // Python and mypy take a file for unchanged while it has the same size and the same second of change.
    if (this.source.repository.caches?.length) await sleep(Math.max(0, openedAt + 1000 - Date.now()));
    await this.context.caches
      .replace(this.keyOf(this.base.commit), async (folder) => {
        await writeFile(join(folder, LISTING), JSON.stringify([...this.base.files]));
        await this.run(checkout, script, makeOwned(folder, 'files'), true);
      })
      .catch(() => this.signal.throwIfAborted());
  }

  private keyOf(commit: string): string {
    const host = [this.context.sandbox.toolchains.env, Math.floor(Date.now() / FRESH_MS)];
    return JSON.stringify([this.inputs, this.paths, host, commit]);
  }

  private eachPath(line: (path: string, inside: string, kept: string) => string): string {
    const lines = this.paths.map((path, at) => line(path, shellQuote(insideOf(path)), `${KEPT}/${at}`));
    return ['set -e; PATH=/usr/bin:/bin', ...lines].join('\n');
  }

  private async run(checkout: Sandbox, command: string, source: string, writable: boolean): Promise<void> {
    const mounts = [{ source, target: KEPT, writable }];
    const { exitCode, stderr } = await checkout.run({
      command,
      mounts,
      timeoutSeconds: COPY_SECONDS,
      signal: this.signal,
    });
    if (exitCode !== 0)
      throw new Inconclusive(
        `The repository's caches could not be copied (exit code ${exitCode}). ${cleanLog(stderr, [], 1000)}`,
      );
  }
}
