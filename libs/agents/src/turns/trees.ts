/** A file's mode and id, or empty where there is no such file. */
export type Version = string;

export interface Change {
  path: string;
  from: Version;
  to: Version;
}

/** The files of a work tree or a branch at one moment, and the commit that they rest on. */
export interface Files {
  tree: string;
  head?: { commit: string; tree: string };
}

/** What is asked of git's objects. A commit may stand for its tree, and no tree at all is the empty one. */
export interface Trees {
  diff(from: string | undefined, to: string | undefined): Promise<Change[]>;
  /** Both sides' changes to the lines of `base`, unless they conflict. */
  mergeLines(base: Version, one: Version, other: Version): Promise<Version | undefined>;
  put(tree: string, versions: Map<string, Version>): Promise<string>;
}

/** The file `onto` with the change between `from` and `to` made in it, unless they conflict. */
export async function replay(trees: Trees, from: Version, to: Version, onto: Version): Promise<Version | undefined> {
  if (onto === from || onto === to) return to;
  return from && to && onto ? trees.mergeLines(from, to, onto) : undefined;
}
