import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { orNothing } from '@countersign/repo/git/git';
import type { BundlePost } from './bundle-post';
import { type Contents, contentsOf, makeBundle, tooLarge } from './make-bundle';
import type { SnapshotStore } from './snapshot-store';
import type { UrlRefs } from './url-refs';

/** From this size, it pays to build on the last such bundle, which has the same uncommitted files. */
const LARGE_BYTES = 256 * 1024;

interface Made extends Contents {
  bundle: Buffer;
}

/** Sends what neither the repository's URL nor an earlier bundle gives to its verifiers. */
export class CommitSender {
  private readonly lastLarge: string;
  private refs!: UrlRefs;

  constructor(
    private readonly store: SnapshotStore,
    private readonly post: BundlePost,
    private readonly refsAt: (url: string | undefined) => Promise<UrlRefs>,
  ) {
    this.lastLarge = join(store.scratch, 'last-large');
  }

  /** Answers whether a verifier must take the commit from a bundle. */
  async send(commit: string): Promise<boolean> {
    const { post } = this;
    this.refs = await this.refsAt(post.reached);
    const { commits } = await contentsOf(this.store, commit, this.refs.lasting);
    const { url, held, needs } = await post.find([commit, ...commits.slice(1)]);
    // An admin has since given the repository another URL, of which nothing is known.
    if (post.reached && url && url !== post.reached) {
      post.reached = undefined;
      return this.send(commit);
    }
    if (commits.length === 0) return false;
    const lost = await this.lostOf(needs);
    // Sending these makes the earlier bundles whole again.
    for (const id of lost ?? []) await this.upload(id, []);
    const usable = lost ? held : [];
    if (!usable.includes(commit)) await this.upload(commit, usable);
    return true;
  }

  /** Those of these commits that the URL has lost, as by a rebase. Undefined if one of them is lost here too. */
  private async lostOf(needs: string[]): Promise<string[] | undefined> {
    if (needs.length === 0) return [];
    const input = `${needs.join('\n')}\n`;
    const unlisted = await orNothing(this.store.git(['rev-list', '--stdin', '--not', ...this.refs.all], { input }));
    return unlisted === undefined ? undefined : needs.filter((id) => unlisted.includes(id));
  }

  private async upload(commit: string, held: string[]): Promise<void> {
    const made = await this.smallest(commit, held);
    if (!made) return;
    const { bundle, commits } = made;
    await this.post.upload(bundle, commits);
    if (bundle.length > LARGE_BYTES) writeFileSync(this.lastLarge, commit);
  }

  /** Past the limit, the URL is trusted to have its other branches too. Undefined if the commit is on one. */
  private async smallest(commit: string, held: string[]): Promise<Made | undefined> {
    const { store } = this;
    let contents = await contentsOf(store, commit, this.refs.lasting, held);
    let bundle = await makeBundle(store, contents);
    if (!bundle && this.refs.all !== this.refs.lasting) {
      contents = await contentsOf(store, commit, this.refs.all, held);
      if (contents.commits.length === 0) return undefined;
      bundle = await makeBundle(store, contents);
    }
    const bytes = bundle?.length ?? Infinity;
    const onTop = bytes > LARGE_BYTES ? await this.onLastLarge(contents) : undefined;
    if (onTop && onTop.bundle.length < bytes / 2) return onTop;
    if (!bundle) throw await tooLarge(store, contents);
    return { ...contents, bundle };
  }

  private async onLastLarge({ commits, requires }: Contents): Promise<Made | undefined> {
    const last = existsSync(this.lastLarge) && readFileSync(this.lastLarge, 'utf8');
    if (!last || commits.includes(last) || requires.includes(last)) return undefined;
    const { held, needs } = await this.post.find([last]);
    if (held.length === 0 || (await this.lostOf(needs))?.length !== 0) return undefined;
    const contents = { commits, requires: [...requires, last] };
    const bundle = await makeBundle(this.store, contents).catch(() => undefined);
    return bundle && { ...contents, bundle };
  }
}
