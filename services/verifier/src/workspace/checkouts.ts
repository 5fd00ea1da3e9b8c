import { mkdtemp } from 'node:fs/promises';
import { join } from 'node:path';
import { exportCommit } from '@countersign/repo/git/export-commit';
import { GitError } from '@countersign/repo/git/git';
import { listTree, type Tree } from '@countersign/repo/git/trees';
import { LRUCache } from 'lru-cache';
import { removeTree, requireFreeDisk } from '@countersign/sandbox/disk/folders';
import { ClaimFailed, Inconclusive } from '@countersign/proof/inconclusive';
import type { Overlay } from '@countersign/proof/versions/version';
import type { Sandbox } from '@countersign/sandbox/sandbox';
import type { SandboxHost } from '@countersign/sandbox/sandbox-host';
import { SANDBOX_ID } from '@countersign/sandbox/user';
import type { Source } from './mirrors';
import { applyChanges, type Changes, resolveOverlays, withChanges } from './overlays';
import { forClaims, rethrowAsInconclusive } from './sandbox-faults';
import { SetupFailed, type SetupRequest, type Setups } from './setups';

export interface CheckoutOptions {
  /** The setup sees these, and they are laid again after it. Keep hidden files for `write`: the setup has the network. */
  overlays?: Overlay[];
  /** False leaves the repository's setup out. */
  setup?: boolean;
  signal?: AbortSignal;
}

/** A disposable copy of a commit, in an open sandbox. Touch its files only through its methods. */
export type Checkout = Sandbox;

/** About half a million files. A few nested trees can name billions, so the listing is cut off here. */
const MAX_LISTING_BYTES = 64 * 1024 * 1024;
const REMEMBERED_FILES = 100_000;

export class Checkouts {
  private readonly trees = new LRUCache<string, Tree>({
    maxSize: REMEMBERED_FILES,
    sizeCalculation: (tree) => tree.size + 1,
  });

  constructor(
    private readonly sandbox: SandboxHost,
    private readonly setups: Setups,
    private readonly scratch: string,
  ) {}

  /** The files of a commit in the source's mirror. */
  async tree(source: Source, commit: string): Promise<Tree> {
    const tree =
      this.trees.get(commit) ??
      (await listTree(source.mirror, commit, MAX_LISTING_BYTES).catch((error: Error) => {
        throw error.cause instanceof RangeError ? blame(source, commit, 'has too many files to check out') : error;
      }));
    this.trees.set(commit, tree);
    return tree;
  }

  /** The files of a checkout that `create` would make. */
  async files(source: Source, commit: string, overlays: Overlay[]): Promise<Tree> {
    const changes = await resolveOverlays(commit, overlays, (from) => this.tree(source, from));
    return withChanges(await this.tree(source, commit), changes);
  }

  /**
   * Checks out `source.head` or `source.base`, with a shallow `.git`. A setup that fails throws ClaimFailed when it
   * works on the plain base, and Inconclusive otherwise.
   */
  async create(source: Source, commit: string, options: CheckoutOptions = {}): Promise<Checkout> {
    const { overlays = [], setup = true, signal } = options;
    signal?.throwIfAborted();
    const changes = await resolveOverlays(commit, overlays, (from) => this.tree(source, from));
    const request = await this.describe(source, commit, changes, signal);
    const folder = await mkdtemp(join(this.scratch, 'checkout-'));
    try {
      const place = this.sandbox.makePlace(folder);
      await request.writeAll(place.directory);
      await this.sandbox.handOver(place.directory);
      if (setup && source.repository.setup) {
        place.path = await this.setups.apply(request, place, join(folder, 'setup'));
        await applyChanges(source.mirror, changes, place.directory, SANDBOX_ID);
      }
      return forClaims(this.sandbox.openAt(place, () => removeTree(folder)));
    } catch (error) {
      await requireFreeDisk(folder, String(error))
        .catch(rethrowAsInconclusive)
        .finally(() => removeTree(folder));
      if (!(error instanceof SetupFailed) || (commit === source.base && changes.size === 0)) throw error;
      await (await this.setups.result(await this.describe(source, source.base, new Map(), signal))).release();
      throw new ClaimFailed(`${error.message}\nIt works on the base, so the claim broke it.`, { cause: error });
    }
  }

  /** An empty folder, for a step that runs outside a repository. */
  async empty(): Promise<Checkout> {
    return forClaims(this.sandbox.open());
  }

  private async describe(
    source: Source,
    commit: string,
    changes: Changes,
    signal?: AbortSignal,
  ): Promise<SetupRequest> {
    const files = withChanges(await this.tree(source, commit), changes);
    const bytes = [...files.values()].reduce((sum, file) => sum + file.bytes, 0);
    if (bytes > this.sandbox.limits.diskBytes) throw blame(source, commit, "is larger than the pool's disk limit");
    const writeAll = async (directory: string): Promise<void> => {
      await exportCommit(source.mirror, commit, directory).catch((error) => {
        const isUnsafe = error instanceof GitError && /invalid path|name too long/i.test(error.stderr);
        throw isUnsafe ? blame(source, commit, `cannot be checked out (${error.message})`) : error;
      });
      await applyChanges(source.mirror, changes, directory);
    };
    return { source, commit, files, writeAll, signal };
  }
}

const blame = (source: Source, commit: string, fault: string): Error =>
  commit === source.base ? new Inconclusive(`The base ${commit} ${fault}.`) : new ClaimFailed(`${commit} ${fault}.`);
