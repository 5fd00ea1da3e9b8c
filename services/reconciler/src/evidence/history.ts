import type { Mirror } from '@countersign/repo/git/mirror';
import { remembering } from '../remembering';
import { ARTIFACT_BYTES, namesTask } from './evidence';
import { TitleIndex } from './title-index';

export const RECENT_COMMITS = 5000;
const FIELDS = '%ct%n%(trailers:key=Countersign-Task,valueonly,unfold,separator=%x20)%n%s';

/** Newest first, each with the lines that `format` gives and the paths that it changes. */
export async function recentCommits(
  mirror: Mirror,
  format: string,
  revisions: string[],
): Promise<{ id: string; fields: string[]; paths: string[] }[]> {
  // No path is empty, so a run of NULs can only open a commit. Nothing that a committer writes can hold a NUL.
  const flags = [
    `--max-count=${RECENT_COMMITS}`,
    '--name-only',
    '--no-renames',
    '-z',
    `--format=%x00%x00%H%n${format}`,
  ];
  return (await mirror.git(['log', ...flags, ...revisions])).split(/\0{2,}/).flatMap((entry) => {
    const [header = '', ...paths] = entry.replace('\0\n', '\0').split('\0');
    const [id, ...fields] = header.split('\n');
    return id ? { id, fields, paths: paths.filter(Boolean) } : [];
  });
}

export interface Commit {
  id: string;
  /** In whole seconds, as git has it. */
  seconds: number;
}

/** The recent commits of every branch, indexed so that a task costs a few look-ups and no call of git. */
export class History {
  /** The newest commit for each task id in a trailer, and for each path. */
  readonly byTask = new Map<string, Commit>();
  readonly byPath = new Map<string, Commit>();
  /** Commits that name no task. */
  readonly titles = new TitleIndex<Commit>();
  private readonly remembered = remembering();

  private constructor(private readonly mirror: Mirror) {}

  static async read(mirror: Mirror): Promise<History> {
    const history = new History(mirror);
    for (const { id, fields, paths } of await recentCommits(mirror, FIELDS, ['--branches', '--date-order'])) {
      const [seconds, trailers = '', subject = ''] = fields;
      const commit = { id, seconds: Number(seconds) };
      const tasks = trailers.split(/[\s,]+/).filter(Boolean);
      for (const task of tasks) if (!history.byTask.has(task)) history.byTask.set(task, commit);
      for (const path of paths) if (!history.byPath.has(path)) history.byPath.set(path, commit);
      if (tasks.length === 0) history.titles.add(subject, commit);
    }
    return history;
  }

  /** Undefined unless the mirror has both commits. A commit descends from itself. */
  descends(commit: string, from: string): Promise<boolean | undefined> {
    return this.remembered(`${commit} ${from}`, async () => {
      const hasBoth = (await this.mirror.has(commit)) && (await this.mirror.has(from));
      return hasBoth ? (await this.mirror.mergeBase(from, commit)) === from : undefined;
    });
  }

  /** Whether the commit's file at a path names a task. Undefined when it has no regular file there. */
  fileNames({ id }: Commit, path: string, task: string): Promise<boolean | undefined> {
    return this.remembered(`${id}:${path} ${task}`, async () => {
      const entry = await this.mirror.git(['--literal-pathspecs', 'ls-tree', '-l', id, '--', path]);
      const [, blob, size] = /^100\d+ blob (\w+) +(\d+)\t/.exec(entry) ?? [];
      if (!blob) return undefined;
      return Number(size) <= ARTIFACT_BYTES && namesTask(await this.mirror.git(['cat-file', 'blob', blob]), task);
    });
  }
}
