import { GitError, orNothing } from '@countersign/repo/git/git';
import { commitOf, type Git, holds, mergeAll, pick, treeOf } from '@countersign/repo/git/merging';
import type { Mirror } from '@countersign/repo/git/mirror';
import { LRUCache } from 'lru-cache';
import { remembering } from '../remembering';
import { type Change, cherryPicks, type Picked } from './cherry-picks';

/** An answer's size is that of its paths, of which a change may have thousands. */
const KEPT_PATHS = 200_000;

/** Answers about commits alone, which stay true wherever a branch moves. */
export class Comparisons {
  private readonly remembered = remembering();
  private readonly picks = new LRUCache<string, Picked>({
    maxSize: KEPT_PATHS,
    sizeCalculation: ({ obstacles }) => obstacles.length + 1,
  });

  constructor(readonly mirror: Mirror) {}

  forkOf(one: string, other: string): Promise<string | undefined> {
    return this.remembered(`fork ${one} ${other}`, () => this.mirror.mergeBase(one, other));
  }

  /** One commit with all of these, if there are any and they do not conflict. */
  merged(commits: string[]): Promise<string | undefined> {
    return this.remembered(`merged ${commits.join(' ')}`, () =>
      mergeAll((args, input) => this.mirror.git(args, input), commits),
    );
  }

  changeBetween(one: string, other: string): Promise<Change> {
    return this.remembered(`change ${one} ${other}`, async () => {
      const [from = '', to = ''] = (await this.mirror.git(['rev-parse', `${one}^{tree}`, `${other}^{tree}`])).split(
        '\n',
      );
      return { from, to };
    });
  }

  deletedBy({ from, to }: Change): Promise<Set<string>> {
    const list = ['diff-tree', '-r', '--name-only', '--no-renames', '--diff-filter=D', '-z', from, to];
    return this.remembered(`deleted ${from} ${to}`, async () => new Set((await this.mirror.git(list)).split('\0')));
  }

  /** Whether the commit has the change, taken as it would be made on the commit's first parent, which lacks some of it. */
  completes(commit: string, { from, to }: Change): Promise<boolean> {
    const git: Git = (args, input) => this.mirror.git(args, input);
    const ask = async (parent: string): Promise<boolean> => {
      const made = await pick(git, parent, { from: await commitOf(git, from, [], 'Compare'), to });
      if (!('tree' in made) || made.tree === (await treeOf(git, parent))) return false;
      return holds(git, commit, { from: parent, to: made.tree });
    };
    return this.remembered(`completes ${commit} ${from} ${to}`, async () =>
      Boolean(await orNothing(ask(`${commit}^`))),
    );
  }

  /** What comes of picking the change onto the first of `trees`, and onto as many after it as are to be had at once. */
  async pickOnto(trees: string[], change: Change): Promise<Picked[]> {
    const keyOf = (tree?: string): string => `${tree} ${change.from} ${change.to}`;
    const known = this.picks.get(keyOf(trees[0]));
    if (known) return [known];
    try {
      const picks = await cherryPicks(this.mirror.directory, change, trees);
      for (const [index, picked] of picks.entries()) this.picks.set(keyOf(trees[index]), picked);
      return picks;
    } catch (error) {
      // A partial clone may lack a file of a later tree, which must not hide the answer for an earlier one.
      if (trees.length === 1 || !(error instanceof GitError)) throw error;
      return this.pickOnto(trees.slice(0, 1), change);
    }
  }
}
