import { existsSync, linkSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Client } from '@countersign/client/client';
import { orNothing } from '@countersign/repo/git/git';
import { type Snapshot, snapshot } from '@countersign/repo/git/snapshot';
import { commitTree, replay, usersGit, type WorkTree } from '@countersign/repo/git/work-tree';
import { keyOf } from './project';

export type { Snapshot };

/** Every git object that the hook makes for one repository, in any of its work trees. */
export class Snapshots {
  private constructor(
    private readonly folder: string,
    private readonly gitFolder: string,
  ) {}

  static async open(projectFolder: string, { gitFolder }: WorkTree): Promise<Snapshots> {
    const folder = join(projectFolder, 'snapshots');
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    return new Snapshots(folder, gitFolder);
  }

  /** Each process works on a link of its own to the index, so a second session or a killed hook leaves no lock in the way. */
  async take(root: string): Promise<Snapshot> {
    const index = join(this.folder, `index-${keyOf(root)}`);
    const own = `${index}.${process.pid}`;
    try {
      if (existsSync(index)) linkSync(index, own);
      const taken = await snapshot(root, own);
      renameSync(own, index);
      return taken;
    } finally {
      rmSync(own, { force: true });
    }
  }

  /** A commit on no branch. */
  commit(tree: string, parents: string[], message: string): Promise<string> {
    return commitTree(this.gitFolder, tree, parents, message);
  }

  /** The commit that was checked out if the files are just that, and otherwise a new one on top of it. */
  async commitOf({ tree, head }: Snapshot): Promise<string> {
    if (tree === head?.tree) return head.commit;
    return this.commit(tree, head ? [head.commit] : [], 'The files before the agent’s changes');
  }

  /** Makes the change between the trees `from` and `to` on the tree `onto`, unless they conflict. */
  replay(from: string, to: string, onto: string): Promise<string | undefined> {
    return replay(this.gitFolder, from, to, onto);
  }

  treeOf(commit: string): Promise<string> {
    return usersGit(['rev-parse', `${commit}^{tree}`], this.gitFolder);
  }

  /**
   * Runs a git command that only reads, and sees both the snapshots and the person's refs. `HEAD` is that of the work
   * tree at `root`. A command that fails answers nothing.
   */
  ask(args: string[], root = this.gitFolder): Promise<string | undefined> {
    return orNothing(usersGit(args, root));
  }

  /** Lets the server's verifiers have `commit` and its ancestors. Call it before a task, a base or a claim names one. */
  async send(_client: Client, _repository: string, commit: string): Promise<void> {
    await usersGit(['update-ref', `refs/countersign/${commit}`, commit], this.gitFolder);
  }
}
