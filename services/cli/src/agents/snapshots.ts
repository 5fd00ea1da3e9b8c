import { randomUUID } from 'node:crypto';
import { copyFileSync, existsSync, readFileSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { rename } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { HookAnswer } from '@countersign/agents/hook-protocol';
import type { Client } from '@countersign/client/client';
import { limits } from '@countersign/contracts/limits';
import { readPrivateJson, writePrivateJson } from '@countersign/local/private-file';
import { type GitOptions, orNothing, TIMELESS } from '@countersign/repo/git/git';
import { type Snapshot, snapshot } from '@countersign/repo/git/snapshot';
import { commitTree, replay, type WorkTree } from '@countersign/repo/git/work-tree';
import { BundlePost } from './bundle-post';
import { LeftOut } from './left-out';
import { keyOf, senderOf } from './project';
import { sendWhole } from './send-whole';
import { SnapshotStore } from './snapshot-store';
import { folderUrlOf } from './url-refs';

export type { Snapshot };

/** What `init` learnt of how commits reach the verifier. */
interface Route {
  /** The repository's URL, if the pool can read it. */
  reached?: string;
  /** The parent of every base, where the history can be neither fetched nor sent. */
  root?: string;
}

/** Every git object that the hook makes for one repository, in any of its work trees. */
export class Snapshots {
  /** By work tree, as of its latest snapshot. */
  readonly leftOut = new Map<string, LeftOut>();

  private constructor(
    private readonly store: SnapshotStore,
    private readonly routeFile: string,
  ) {}

  static async open(projectFolder: string, { gitFolder }: WorkTree): Promise<Snapshots> {
    return new Snapshots(await SnapshotStore.open(projectFolder, gitFolder), join(projectFolder, 'route.json'));
  }

  /** A bare repository that has every snapshot. */
  get folder(): string {
    return this.store.folder;
  }

  /** Each process works on its own copy of the index, so a second session or a killed hook leaves no lock in the way. */
  async take(root: string): Promise<Snapshot> {
    const index = join(this.store.scratch, `index-${keyOf(root)}`);
    const own = `${index}.${randomUUID()}`;
    const leftOut = new LeftOut(root);
    try {
      copyIndex(index, own);
      const taken = await snapshot(root, own, {
        env: this.store.lfs.env,
        storeOf: async (at) => (at === root ? this.store : this.store.inner(at)),
        leaveOut: (...found) => leftOut.choose(...found),
      });
      this.leftOut.set(root, leftOut);
      // Windows refuses while another hook copies it, and that one's index will do as well.
      await rename(own, index).catch(() => {});
      return taken;
    } finally {
      rmSync(own, { force: true });
    }
  }

  /** A commit on no branch. */
  async commit(tree: string, parents: string[], message: string): Promise<string> {
    await this.store.keep([tree, ...parents]);
    const commit = await commitTree(this.store.gitFolder, tree, parents, message, this.store.env);
    this.store.mark([commit]);
    return commit;
  }

  /** The commit that was checked out if the files are just that, and otherwise a new one on top of it. */
  async commitOf({ tree, head }: Snapshot): Promise<string> {
    const parent = this.route().root ?? (head && (await this.hasHistory(head.commit)) ? head.commit : undefined);
    if (head && parent === head.commit && tree === head.tree) return parent;
    // A run that reads the history serves only its own commit, so a turn's stop must name the one that its start did.
    const record = join(this.store.scratch, `base-${tree}-${parent}`);
    const last = existsSync(record) && readFileSync(record, 'utf8');
    if (last && (await orNothing(this.treeOf(last))) === tree) return last;
    const commit = await this.commit(tree, parent ? [parent] : [], 'The files before the agent’s changes');
    writeFileSync(record, commit);
    return commit;
  }

  /** Makes the change between the trees `from` and `to` on the tree `onto`, unless they conflict. */
  async replay(from: string, to: string, onto: string): Promise<string | undefined> {
    const tree = await replay(this.store.gitFolder, from, to, onto, this.store.env);
    if (tree) await this.store.keep([tree]);
    return tree;
  }

  treeOf(commit: string): Promise<string> {
    return this.store.git(['rev-parse', `${commit}^{tree}`]);
  }

  /**
   * Runs a git command that only reads, and sees both the snapshots and the person's refs. `HEAD` is that of the work
   * tree at `root`. A command that fails answers nothing.
   */
  ask(args: string[], root?: string): Promise<string | undefined> {
    return orNothing(this.store.git(args, { cwd: root }));
  }

  /** Runs a git command that may write objects, but no ref. */
  run(args: string[], options: GitOptions = {}): Promise<Buffer> {
    return this.store.gitBytes(args, options);
  }

  /**
   * Lets the server's verifiers check out `commit`, a commit of the work tree at `root`, and answers whether that takes a
   * bundle. Call it before a task, a base or a claim names one.
   * The server takes bundles from the person, and not from an agent.
   */
  send(person: Client, repository: string, commit: string, root: string): Promise<boolean> {
    const post = new BundlePost(person, repository, senderOf(dirname(this.routeFile)), this.route().reached);
    return sendWhole(this.store, post, commit, root);
  }

  /** Notes the URL that the pool can read, if there is one. Answers whether checks will have the history. */
  async setRoute(reached: string | undefined, { head }: Snapshot): Promise<boolean> {
    const isCut = !reached && head !== undefined && !(await this.canSendHistory(head.commit));
    const root = isCut
      ? (this.route().root ??
        (await commitTree(this.store.gitFolder, head.tree, [], 'The files', { ...this.store.env, ...TIMELESS })))
      : undefined;
    writePrivateJson(this.routeFile, { reached, root } satisfies Route);
    return !isCut;
  }

  /** The answer, with what the latest snapshots left out. */
  withLeftOut(answer: HookAnswer, moment: 'start' | 'stop', session = ''): HookAnswer {
    const recordOf = (root: string): string => join(this.store.scratch, `left-out-${keyOf(root + session)}`);
    return [...this.leftOut].reduce((said, [root, files]) => files.mention(said, moment, recordOf(root)), answer);
  }

  /** Version 0.1.0 wrote none, and always registered the folder. */
  private route(): Route {
    return readPrivateJson<Route>(this.routeFile) ?? { reached: folderUrlOf(this.store.gitFolder) };
  }

  /** False once more of it was rewritten and pruned than the store had copied. */
  private async hasHistory(commit: string): Promise<boolean> {
    return (await this.ask(['rev-list', '--quiet', commit, '--not', '--all'])) !== undefined;
  }

  /** Half of a bundle is left for what is not committed. A shallow or a partial clone has no whole history to send. */
  private async canSendHistory(commit: string): Promise<boolean> {
    if ((await this.ask(['rev-parse', '--is-shallow-repository'])) === 'true') return false;
    const usage = await this.ask(['rev-list', '--objects', '--disk-usage', '--missing=print', commit]);
    return Number(usage) < limits.bundleBytes / 2;
  }
}

/** Git trusts no entry that is as new as the index, so the copy must not look newer than the original. */
function copyIndex(from: string, to: string): void {
  const found = statSync(from, { throwIfNoEntry: false });
  if (!found) return;
  copyFileSync(from, to);
  utimesSync(to, found.atime, Math.floor(found.mtimeMs / 1000));
}
