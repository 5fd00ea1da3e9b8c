import { usersGit } from '@countersign/repo/git/work-tree';

export interface PastCommit {
  commit: string;
  /** Anyone may have written it, so make it inert before it reaches a terminal. */
  subject: string;
  /** Its first parent, unless it is a first commit or a shallow clone ends at it. */
  parent?: string;
  changesNothing: boolean;
}

/** A subject stands for its maker's word, which is that of a refactor unless it says fix or feat. */
export const soundsLikeRefactor = (subject: string): boolean => !/^(fix|feat)/i.test(subject);

/** The last `count` first-parent commits up to `head`, or as many as there are, oldest first. */
export async function latestCommits(repo: string, head: string, count: number): Promise<PastCommit[]> {
  const format = ['--no-commit-header', '--encoding=UTF-8', '--format=%H %T %s'];
  const listing = await usersGit(
    ['rev-list', '--first-parent', `--max-count=${count + 1}`, ...format, head, '--'],
    repo,
  );
  const newestFirst = listing.split('\n').map((line) => {
    const [commit = '', tree, ...words] = line.split(' ');
    return { commit, tree, subject: words.join(' ') };
  });
  return newestFirst
    .slice(0, count)
    .map(({ commit, tree, subject }, index) => {
      const parent = newestFirst[index + 1];
      return { commit, subject, parent: parent?.commit, changesNothing: parent?.tree === tree };
    })
    .reverse();
}
