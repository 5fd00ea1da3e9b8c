import { git } from '@countersign/repo/git/git';
import type { Mirror } from '@countersign/repo/git/mirror';
import { LRUCache } from 'lru-cache';
import { ARTIFACT_BYTES, namesTask } from './evidence';
import { TitleIndex } from './title-index';

const RECENT_COMMITS = 5000;
/** No path is empty, so a run of NULs can only open a commit. Nothing that a committer writes can hold a NUL. */
const FORMAT = '%x00%x00%H%n%ct%n%(trailers:key=Countersign-Task,valueonly,unfold,separator=%x20)%n%s';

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
  private readonly answers = new LRUCache<string, Promise<boolean | undefined>>({ max: 100_000 });

  private constructor(private readonly mirror: Mirror) {}

  static async read(mirror: Mirror): Promise<History> {
    const flags = `--branches --date-order --max-count=${RECENT_COMMITS} --name-only --no-renames -z --format=${FORMAT}`;
    const history = new History(mirror);
    for (const entry of (await git(['log', ...flags.split(' ')], { cwd: mirror.directory })).split(/\0{2,}/)) {
      const [header = '', ...paths] = entry.replace('\0\n', '\0').split('\0');
      const [id, seconds, trailers = '', subject = ''] = header.split('\n');
      if (!id) continue;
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
      const types = await this.git(['cat-file', '--batch-check=%(objecttype)'], `${commit}\n${from}`);
      return types === 'commit\ncommit' ? (await this.mirror.mergeBase(from, commit)) === from : undefined;
    });
  }

  /** Undefined unless the mirror has the commit. */
  treeOf(commit: string): Promise<string | undefined> {
    return this.git(['rev-parse', '--verify', `${commit}^{commit}^{tree}`]).catch(() => undefined);
  }

  /** Whether the commit's file at a path names a task. Undefined when it has no regular file there. */
  fileNames({ id }: Commit, path: string, task: string): Promise<boolean | undefined> {
    return this.remembered(`${id}:${path} ${task}`, async () => {
      const entry = await this.git(['--literal-pathspecs', 'ls-tree', '-l', id, '--', path]);
      const [, blob, size] = /^100\d+ blob (\w+) +(\d+)\t/.exec(entry) ?? [];
      if (!blob) return undefined;
      return Number(size) <= ARTIFACT_BYTES && namesTask(await this.git(['cat-file', 'blob', blob]), task);
    });
  }

  private git(args: string[], input?: string): Promise<string> {
    return git(args, { cwd: this.mirror.directory, input });
  }

  private remembered(key: string, ask: () => Promise<boolean | undefined>): Promise<boolean | undefined> {
    const answer = this.answers.get(key) ?? ask();
    this.answers.set(key, answer);
    answer.catch(() => this.answers.delete(key));
    return answer;
  }
}
