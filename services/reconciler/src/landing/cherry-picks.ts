import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { git } from '@countersign/repo/git/git';

/** What one commit, or a series of them, changes: the trees before and after. */
export interface Change {
  from: string;
  to: string;
}

const SIGNATURE = 'Countersign <reconciler@countersign.invalid> 946684800 +0000';
const MERGE = ['merge-tree', '--write-tree', '--name-only', '--no-messages', '-z', '--stdin'];
const DIFF = ['diff-tree', '-r', '--name-only', '--no-renames', '-z', '--stdin'];

const commitText = (tree: string, parent?: string): string =>
  `tree ${tree}\n${parent ? `parent ${parent}\n` : ''}author ${SIGNATURE}\ncommitter ${SIGNATURE}\n\nCompare\n`;

/** What comes of picking a change onto a tree. */
export interface Picked {
  /** It merges cleanly and alters nothing. */
  isHeld: boolean;
  /** The paths that conflict or would be altered. */
  obstacles: string[];
}

const fieldsOf = (text: string): string[] => text.split('\0').filter(Boolean);

/** The paths under each heading of `diff-tree --stdin`. A heading holds its trees' ids, so no path in them can pass for it. */
function pathsUnder(headings: string[], output: string): string[][] {
  let start = 0;
  return headings.map((heading, index) => {
    start += heading.length + 1;
    const next = headings[index + 1];
    const end = next ? output.indexOf(`${next}\n`, start) : output.length;
    const paths = fieldsOf(output.slice(start, end));
    start = end;
    return paths;
  });
}

/**
 * Picks the change onto each of `trees`, in four processes however many they are. What git writes on the way goes to a
 * folder of its own, so that the mirror does not grow.
 */
export async function cherryPicks(mirror: string, { from, to }: Change, trees: string[]): Promise<Picked[]> {
  const scratch = await mkdtemp(join(mirror, 'picks-'));
  const env = {
    GIT_DIR: mirror,
    GIT_OBJECT_DIRECTORY: scratch,
    GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(join(mirror, 'objects')),
  };
  const run = (args: string[], lines: string[]): Promise<string> =>
    git(args, { cwd: scratch, env, input: `${lines.join('\n')}\n` });
  async function commits(ofTrees: string[], parent?: string): Promise<string[]> {
    const files = ofTrees.map((_, index) => `commit-${index}`);
    for (const [index, tree] of ofTrees.entries())
      await writeFile(join(scratch, `commit-${index}`), commitText(tree, parent));
    return (await run(['hash-object', '-w', '-t', 'commit', '--no-filters', '--stdin-paths'], files)).split('\n');
  }
  try {
    // Before git 2.40 a merge cannot be told its base, so all sides are made children of it.
    const [base] = await commits([from]);
    const [picked, ...sides] = await commits([to, ...trees], base);
    const pairs = sides.map((side) => `${side} ${picked}`);
    // No field is empty, so two NULs end a merge.
    const merges = (await run(MERGE, pairs)).split('\0\0', trees.length).map(fieldsOf);
    const headings = merges.map(([, merged], index) => `${trees[index]} ${merged}`);
    const altered = pathsUnder(headings, await run(DIFF, headings));
    return merges.map(([status, merged, ...conflicts], index) => ({
      isHeld: status === '1' && merged === trees[index],
      // Where a file meets a folder, git makes up a name with a tilde, which no commit will ever change.
      obstacles: [...new Set([...conflicts, ...(altered[index] ?? [])])].filter((path) => !path.includes('~')),
    }));
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}
