import { setTimeout as sleep } from 'node:timers/promises';
import type { Tree } from '@countersign/repo/git/trees';
import { isCode } from '@countersign/repo/paths/names';
import { log } from '@countersign/runtime/log';
import type { Checkout } from '../workspace/checkouts';
import type { BuildCaches, Cache, Origin } from './build-caches';
import { type Edit, editsBetween, NAMED } from './cache-kinds';
import { copyCaches } from './copy-caches';

/** The build caches of one checkout: the layers that it lies on, and those that it leaves to the descendants of its tree. */
export class CheckoutCaches {
  private readonly files: Map<string, string>;
  private readonly edits: Edit[];
  private readonly held: Cache[];
  /** The layers that hold what was in the checkout at the time `since`, and the caches' past. */
  private earlier = new Map<string, string>();
  private past: Pick<Origin, 'writers' | 'reads' | 'setup'> = { writers: [], reads: [] };
  private hasNamed = false;
  private openedAt = 0;
  private since = 0;
  /** No command may start in the checkout before this settles. */
  keeping: Promise<void> = Promise.resolve();

  private constructor(
    private readonly all: BuildCaches,
    private readonly found: Cache | undefined,
    files: Tree,
  ) {
    this.files = new Map([...files].map(([path, { id }]) => [path, id]));
    this.edits = found ? editsBetween(new Map(found.files), this.files) : [];
    this.held = found ? [found] : [];
  }

  /** Comes before the checkout's files are written. */
  static async find(all: BuildCaches, files: Tree): Promise<CheckoutCaches> {
    const found = await all.find();
    // Python and mypy take a file for unchanged while it has the same size and the same second of change.
    if (found?.kinds.includes(NAMED)) await sleep(Math.min(1100, Math.max(0, found.openedAt + 1100 - Date.now())));
    return new CheckoutCaches(all, found, files);
  }

  /** Chooses those that fit the checkout's files and the result of its set-up. */
  layersFor(setup: string | undefined): string[] {
    const { all, found, edits } = this;
    this.past.setup = setup;
    if (!found) return [];
    const fitting = all.kinds
      .filter(({ name }) => found.kinds.includes(name) && !(name === NAMED && all.distrustsNamed))
      .filter((kind) => (!kind.needsSetup || found.setup === setup) && !edits.some((edit) => kind.isSpoiledBy?.(edit)));
    this.earlier = new Map(fitting.map(({ name }) => [name, found.layerOf(name)]));
    this.hasNamed = this.earlier.has(NAMED);
    this.past = { setup, writers: fitting.length > 0 ? found.writers : [], reads: this.hasNamed ? found.reads : [] };
    return [...this.earlier.values()];
  }

  /** What is written from now on was written by a step. */
  start(): void {
    this.openedAt = this.since = Date.now();
  }

  /**
   * Whether a named cache has kept a step from reading files that it read when the cache was made, as `[ -f out ] || build`
   * does. A run of some tests reads less by right, so it is asked only for what has been edited.
   */
  async hidesFiles(checkout: Checkout, command: string, isWhole: boolean): Promise<boolean> {
    if (!this.hasNamed) return false;
    const reads = new Map(this.found?.reads);
    const then = new Set(reads.get(command) ?? [...reads.values()].flat());
    const edited = this.edits.filter(({ path, how }) => then.has(path) || (how === 'added' && isCode(path)));
    const needed = isWhole && reads.has(command) ? [...then] : edited.map(({ path }) => path);
    const read = await checkout.trail?.readSoFar();
    return needed.some((path) => !read?.has(path));
  }

  /** Starts to keep what a whole run of a step has built from `tree`. A cache that cannot be kept only costs time. */
  keep(checkout: Checkout, tree: string, command: string): void {
    let copiedAt = 0;
    const fill = async (folder: string): Promise<Origin | undefined> => {
      const { all, since, earlier, past, openedAt } = this;
      const read = all.kinds.some(({ name }) => name === NAMED) ? await checkout.trail?.readSoFar() : undefined;
      const wanted = all.kinds.filter(({ name }) => name !== NAMED || read);
      copiedAt = Date.now();
      const kinds = await copyCaches(checkout, folder, { kinds: wanted, since, earlier, week: all.week });
      const reads = new Map(past.reads);
      if (read)
        reads.set(
          command,
          [...read].filter((path) => this.files.has(path)),
        );
      const writers = [...new Set([...past.writers, tree])];
      return kinds && { kinds, writers, files: [...this.files], setup: past.setup, openedAt, reads: [...reads] };
    };
    this.keeping = this.all.add(tree, command, fill).then(
      (cache) => {
        if (!cache) return;
        this.held.push(cache);
        this.earlier = new Map(cache.kinds.map((name) => [name, cache.layerOf(name)]));
        [this.past, this.since] = [cache, copiedAt];
      },
      (err: unknown) => log.warn({ err }, 'could not keep the build caches'),
    );
  }

  /** Comes after the checkout is closed. */
  async release(): Promise<void> {
    await Promise.all(this.held.splice(0).map((cache) => cache.release()));
  }
}
