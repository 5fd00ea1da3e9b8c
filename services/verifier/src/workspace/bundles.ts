import { hash } from 'node:crypto';
import { Readable } from 'node:stream';
import type { Client } from '@countersign/client/client';
import { limits } from '@countersign/contracts/limits';
import type { Input } from '@countersign/contracts/operations';
import type { Bundle } from '@countersign/contracts/operations/bundles';
import { Problem } from '@countersign/contracts/problem';
import { Inconclusive } from '@countersign/proof/inconclusive';
import { readBundleHeader } from '@countersign/repo/git/bundle-header';
import { gitBytes, orNothing, UnusableClone } from '@countersign/repo/git/git';
import type { Pointer } from '@countersign/repo/git/lfs-pointers';
import type { LfsStore } from '@countersign/repo/git/lfs-store';
import { addPack } from '@countersign/repo/git/unbundle';
import type { OpenMirror } from './mirror-cache';

const READ_SECONDS = 30;
const ADVICE =
  'If the URL has lost a commit, run `git fetch --prune`. If the verifier can no longer read the URL, run `countersign init` again.';

const keyOf = ({ mirror }: OpenMirror, { digest }: Bundle): string => `${mirror.directory} ${digest}`;

function unread(cause: unknown): never {
  throw cause instanceof Problem ? new Inconclusive(`A bundle could not be read: ${cause.message}`, { cause }) : cause;
}

/** The bundles that one run or trial may read. Whatever is wrong with them is no fault of the claim. */
export class Bundles {
  /** By mirror and digest, with the bundle's commit once that is in the mirror. */
  private readonly tried = new Map<string, string | undefined>();

  constructor(
    private readonly tasks: Client,
    private readonly job: Input<'list_bundles'>['job'],
    private readonly signal: AbortSignal,
  ) {}

  /** Brings a commit that was sent into the mirror, with its history, and answers whether the URL is to be left alone. */
  async deliver(opened: OpenMirror, commit: string): Promise<{ standalone: boolean }> {
    const bundles = await this.holding(commit);
    await this.bring(opened, commit, bundles);
    return { standalone: bundles.some(({ standalone }) => standalone) };
  }

  /** Brings a submodule's commit into its mirror, if that was sent. */
  async deliverIfSent(opened: OpenMirror, commit: string): Promise<void> {
    const bundles = opened.mirror.remembers(commit) ? [] : await this.holding(commit);
    if (bundles.length > 0) await this.bring(opened, commit, bundles);
  }

  /** Adds to the store the content of each of these LFS files that was sent. */
  async deliverLarge(opened: OpenMirror, store: LfsStore, pointers: Pointer[]): Promise<void> {
    for (const pointer of pointers) {
      const [bundle] = await this.holding(pointer.oid);
      if (!bundle) continue;
      await this.apply(opened, bundle);
      const tip = this.tried.get(keyOf(opened, bundle));
      const read = ['cat-file', 'blob', `${tip}:${pointer.oid}`];
      const content = tip && (await orNothing(gitBytes(read, { env: { GIT_DIR: opened.mirror.directory } })));
      if (content) await opened.inTurn(() => store.add(pointer, Readable.from(content)));
    }
  }

  /** The URL comes last, since one that cannot be reached may take minutes to say so. */
  private async bring(opened: OpenMirror, commit: string, known?: Bundle[]): Promise<void> {
    const { mirror } = opened;
    if (mirror.remembers(commit)) return;
    const faults: string[] = [];
    for (const bundle of known ?? (await this.holding(commit))) {
      if (await mirror.has(commit)) break;
      faults.push(...(await this.apply(opened, bundle)));
    }
    const held = await opened.obtain([commit]).catch((error: unknown) => {
      if (!(error instanceof Inconclusive)) throw error;
      return void faults.push(`${error.message} ${ADVICE}`);
    });
    if (held?.includes(commit)) return;
    throw new Inconclusive(faults[0] ?? `Neither a bundle nor the repository's URL has ${commit}. ${ADVICE}`);
  }

  /** Answers with what went wrong, if anything did. */
  private async apply(opened: OpenMirror, bundle: Bundle): Promise<string[]> {
    const key = keyOf(opened, bundle);
    if (this.tried.has(key)) return [];
    this.tried.set(key, undefined);
    try {
      for (const commit of bundle.requires) await this.bring(opened, commit);
      const { pack, tip } = await this.download(bundle);
      await opened.inTurn((limit) =>
        addPack(opened.mirror.directory, pack, limit).catch((cause: Error) => {
          throw new UnusableClone(`Git refuses the bundle ${bundle.digest}: ${cause.message}`, { cause });
        }),
      );
      this.tried.set(key, tip);
      return [];
    } catch (error) {
      if (error instanceof Inconclusive) return [error.message];
      throw error;
    }
  }

  private async holding(commit: string): Promise<Bundle[]> {
    const { job, signal } = this;
    return (await this.tasks.call('list_bundles', { job, commit }, { signal }).catch(unread)).bundles;
  }

  private async download({ digest, bytes }: Bundle): Promise<{ pack: Buffer; tip: string }> {
    const { job, signal } = this;
    const parts: Buffer[] = [];
    for (let part = 0; part * limits.bundlePartBytes < bytes; part++) {
      signal.throwIfAborted();
      const { content } = await this.tasks
        .call('read_bundle_part', { job, digest, part }, { signal, timeoutSeconds: READ_SECONDS })
        .catch(unread);
      parts.push(Buffer.from(content, 'base64'));
    }
    const whole = Buffer.concat(parts);
    const header = hash('sha256', whole) === digest && readBundleHeader(whole);
    if (!header) throw new Inconclusive(`The bundle ${digest} was altered in the store.`);
    return { pack: whole.subarray(header.length), tip: header.tip };
  }
}
