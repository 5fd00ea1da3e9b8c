import { mkdtemp } from 'node:fs/promises';
import { join } from 'node:path';
import type { Tree } from '@countersign/repo/git/trees';
import { touchInside } from '@countersign/sandbox/disk/confined-files';
import { removeTree, requireFreeDisk } from '@countersign/sandbox/disk/folders';
import { ClaimFailed } from '@countersign/proof/inconclusive';
import type { Overlay } from '@countersign/proof/versions/version';
import type { Sandbox } from '@countersign/sandbox/sandbox';
import type { SandboxHost } from '@countersign/sandbox/sandbox-host';
import { makeOwned, SANDBOX_ID } from '@countersign/sandbox/user';
import type { Sight } from './access-watch';
import { applySetup } from './apply-setup';
import type { Source } from './mirrors';
import { applyChanges, type Changes, resolveOverlays, withChanges } from './overlays';
import { forClaims, rethrowAsInconclusive } from './sandbox-faults';
import { isKept, type SetupRequest } from './setup-inputs';
import { SetupFailed, type SetupResult, type Setups } from './setups';
import { Trail } from './trail';
import { blame, exportParts, TOO_LARGE, UnfitCommit } from './whole-commit';

export interface CheckoutOptions {
  /** The setup sees these, and they are laid again after it. Keep hidden files for `write`: the setup has the network. */
  overlays?: Overlay[];
  /** False leaves the repository's setup out. */
  setup?: boolean;
  /** More layers to lie beneath the setup's, given a name for its result. */
  layersFor?(setup: string | undefined): string[];
  signal?: AbortSignal;
}

/** A disposable copy of a commit, in an open sandbox. Touch its files only through its methods. */
export interface Checkout extends Sandbox {
  /** Absent for an empty folder. */
  trail?: Trail;
}

export class Checkouts {
  /** The addresses of repositories whose commands rename a folder of a layer, which only a copy allows. */
  readonly needCopies = new Set<string>();

  constructor(
    private readonly sandbox: SandboxHost,
    private readonly setups: Setups,
    private readonly scratch: string,
    private readonly sight: Sight,
  ) {}

  /** The files of a checkout that `create` would make. */
  async files(source: Source, commit: string, overlays: Overlay[]): Promise<Tree> {
    const changes = resolveOverlays(commit, overlays, (from) => source.whole(from).files);
    return withChanges(source.whole(commit).files, changes);
  }

  /**
   * Checks out `source.head` or `source.base`, with its history. A setup that fails throws ClaimFailed when it
   * works on the plain base, and Inconclusive otherwise.
   */
  async create(source: Source, commit: string, options: CheckoutOptions = {}): Promise<Checkout> {
    const { overlays = [], setup = true, layersFor, signal } = options;
    signal?.throwIfAborted();
    const changes = resolveOverlays(commit, overlays, (from) => source.whole(from).files);
    const request = this.describe(source, commit, changes, signal);
    const base = (): SetupRequest => this.describe(source, source.base, new Map(), signal);
    const folder = await mkdtemp(join(this.scratch, 'checkout-'));
    let result: SetupResult | undefined;
    let checkout: Checkout | undefined;
    const afterwards = (): Promise<void> => removeTree(folder).finally(result?.release);
    try {
      const place = { ...this.sandbox.makePlace(makeOwned(folder, 'top')), mounts: source.whole(commit).mounts };
      await request.writeAll(place.directory);
      await this.sandbox.handOver(place.directory);
      result = setup && source.repository.setup ? await this.setups.result(request, base) : undefined;
      const { path, layers = [] } = (result && (await applySetup(result.path, place, join(folder, 'setup-')))) ?? {};
      const all = [...layers, ...(layersFor?.(result?.known.key) ?? [])];
      const copy = this.needCopies.has(source.repository.url);
      checkout = await this.sandbox.openOn({ ...place, path }, all, { copy, afterwards }).catch(rethrowAsInconclusive);
      if (result) await layAgain(result, request, changes, checkout.directory);
      return {
        ...forClaims(checkout),
        trail: await Trail.start(checkout.directory, request, this.sight, result?.known),
      };
    } catch (error) {
      await requireFreeDisk(folder, String(error))
        .catch(rethrowAsInconclusive)
        .finally(checkout?.dispose ?? afterwards);
      if (!(error instanceof SetupFailed) || (commit === source.base && changes.size === 0)) throw error;
      await (await this.setups.result(base(), base)).release();
      throw new ClaimFailed(`${error.message}\nIt works on the base, so the claim broke it.`, { cause: error });
    }
  }

  /** An empty folder, for a step that runs outside a repository. */
  async empty(): Promise<Checkout> {
    return forClaims(this.sandbox.open());
  }

  private describe(source: Source, commit: string, changes: Changes, signal?: AbortSignal): SetupRequest {
    const whole = source.whole(commit);
    const files = withChanges(whole.files, changes);
    const bytes = [...files.values()].reduce((sum, file) => sum + file.bytes, 0);
    if (bytes > this.sandbox.limits.diskBytes) throw blame(new UnfitCommit(TOO_LARGE), commit, source.base);
    const writeAll = async (directory: string): Promise<void> => {
      await exportParts(whole, directory).catch((error: unknown) => Promise.reject(blame(error, commit, source.base)));
      const large = [...whole.files].filter(([, entry]) => entry.large);
      await applyChanges(source.mirror, new Map([...large, ...changes]), directory);
    };
    return { source, whole, files, writeAll, signal };
  }
}

/** Puts back the overlays, and the files that the setup's result has from another tree. */
async function layAgain(
  { known }: SetupResult,
  request: SetupRequest,
  overlays: Changes,
  directory: string,
): Promise<void> {
  const others = [...request.files].filter(
    ([path, { id }]) => (known.files.get(path)?.id ?? id) !== id && isKept(known.footprint, path),
  );
  await applyChanges(request.source.mirror, new Map([...others, ...overlays]), directory, SANDBOX_ID);
  // A rule of make's installs again when a manifest is newer than what was installed.
  for (const [path] of others) if (known.bumpable.has(path)) await touchInside(directory, path, known.startedAt / 1000);
}
