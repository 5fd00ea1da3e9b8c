import { posix } from 'node:path';
import { fetchMissing } from '../git/missing-objects';
import { listTree, readEntries } from '../git/trees';
import { decodeText } from '../text';

/** The files of a commit, as far as they tell how the project is built and tested. */
export interface ProjectFiles {
  paths: string[];
  has(path: string): boolean;
  /** Empty for a file that is not there, or that neither pattern below matches. */
  read(path: string): string;
  /** The names of the files in a folder, which is `.` for the top. */
  list(folder: string): string[];
}

const SETTINGS =
  /^(?:[^/]+|\.github\/workflows\/[^/]+|\.devcontainer\/[^/]+\.ya?ml|(?:[^/]+\/){1,3}(?:package\.json|CMakeLists\.txt|meson\.build|[^/]+\.[cf]sproj))$/;
/** Python's tests show which runner they are written for. */
const OF_PYTHON = /^(?:requirements|tests?)\/[^/]+\.txt$|(?:^|\/)test[^/]*\.py$/;
const LARGEST_FILE_BYTES = 2 * 1024 * 1024;
const MOST_FILES = 500;

export function projectFiles(paths: string[], texts: Map<string, string>): ProjectFiles {
  const all = new Set(paths);
  return {
    paths,
    has: (path) => all.has(path),
    read: (path) => texts.get(path) ?? '',
    list: (folder) => paths.filter((path) => posix.dirname(path) === folder).map((path) => posix.basename(path)),
  };
}

export async function readProjectFiles(gitFolder: string, commit: string): Promise<ProjectFiles> {
  await fetchMissing(gitFolder, commit);
  const tree = await listTree(gitFolder, commit);
  const wanted = [SETTINGS, OF_PYTHON].flatMap((pattern) =>
    [...tree]
      .filter(([path, { bytes }]) => pattern.test(path) && bytes <= LARGEST_FILE_BYTES)
      .sort(([a], [b]) => a.split('/').length - b.split('/').length)
      .slice(0, MOST_FILES),
  );
  const contents = await readEntries(
    gitFolder,
    wanted.map(([, entry]) => entry),
  );
  return projectFiles(
    [...tree.keys()],
    new Map(wanted.map(([path], at) => [path, decodeText(contents[at] as Buffer)])),
  );
}

/** Undefined when it is malformed, which is left for the file's own tool to complain of. */
export function parsed<Shape>(text: string, parse: (text: string) => unknown): Shape | undefined {
  try {
    return (parse(text) ?? undefined) as Shape | undefined;
  } catch {
    return undefined;
  }
}
