import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { authorship, git } from '@countersign/repo/git/git';
import { type Files, makeRepository, type TestRepository } from '@countersign/verifier/testing/repository';
import type { Json } from './description';

export interface Pull {
  number: number;
  title: string;
  body: string | null;
  author: string;
  branch: string;
  commit: string;
  target: string;
  draft: boolean;
  /** Its commits are then only under refs/pull. */
  fork?: 'live' | 'deleted';
  state: 'open' | 'closed' | 'merged';
  reviews: { id: number; login: string; state: string; commit: string; time: string }[];
}

export interface CheckRun {
  id: number;
  suite: number;
  app: number;
  name: string;
  head_sha: string;
  external_id: string;
  details_url?: string;
  status: string;
  conclusion: string | null;
  started_at: string;
  completed_at: string | null;
  title: string | null;
  summary: string | null;
  annotations: Json[];
}

export interface QueueEntry {
  number: number;
  commit: string;
  parent: string;
  ref: string;
}

export type Happening =
  | { event: 'pull_request' | 'pull_request_review'; action: string; pull: Pull }
  | { event: 'merge_group'; action: string; entry: QueueEntry }
  | { event: 'check_run' | 'check_suite'; action: string; run: CheckRun };

export interface Host {
  folder: string;
  origin: string;
  appId: number;
  nextId(): number;
  time(): string;
  announce(repository: Hosted, happening: Happening): Promise<void>;
}

/** A repository on the stand-in, and what people can do with it there. */
export class Hosted {
  readonly id: number;
  readonly url: string;
  readonly pulls: Pull[] = [];
  readonly runs: CheckRun[] = [];
  queue: QueueEntry[] = [];
  isInstalled = true;

  private constructor(
    private readonly host: Host,
    readonly path: string,
    readonly isPrivate: boolean,
    private readonly work: TestRepository,
  ) {
    this.id = host.nextId();
    this.url = `${host.origin}/${path}.git`;
  }

  static async create(host: Host, path: string, files: Files, isPrivate: boolean): Promise<Hosted> {
    const folder = join(host.folder, 'work', path);
    await mkdir(folder, { recursive: true });
    const work = await makeRepository(folder, files);
    await git(['clone', '--quiet', '--bare', '--template=', folder, join(host.folder, `${path}.git`)]);
    return new Hosted(host, path, isPrivate, work);
  }

  git(...args: string[]): Promise<string> {
    return git(args, { cwd: join(this.host.folder, `${this.path}.git`), env: authorship('github') });
  }

  tip(): Promise<string> {
    return this.git('rev-parse', 'main');
  }

  /** Opens a pull request of one commit on the tip of main. */
  async open(files: Files, fields: Partial<Pull> = {}): Promise<Pull> {
    const commit = await this.commit(files, await this.tip());
    const number = this.pulls.length + 1;
    const pull: Pull = {
      ...{ number, title: `Change ${number}`, body: null, author: 'maker', branch: `change-${number}`, commit },
      ...{ target: 'main', draft: false, state: 'open', reviews: [], ...fields },
    };
    this.pulls.push(pull);
    await this.move(pull, commit, 'opened');
    return pull;
  }

  async push(pull: Pull, files: Files): Promise<void> {
    await this.move(pull, await this.commit(files, pull.commit), 'synchronize');
  }

  review(pull: Pull, login: string, state: string): Promise<void> {
    pull.reviews.push({ id: this.host.nextId(), login, state, commit: pull.commit, time: this.host.time() });
    return this.host.announce(this, { event: 'pull_request_review', action: 'submitted', pull });
  }

  /** The run that branch protection goes by, where it requires the check from the App. */
  check(commit: string, name = 'countersign'): CheckRun | undefined {
    return this.runs.findLast((run) => run.head_sha === commit && run.name === name && run.app === this.host.appId);
  }

  mayMerge(commit: string): boolean {
    return ['success', 'neutral', 'skipped'].includes(this.check(commit)?.conclusion ?? '');
  }

  /** Presses "Re-run" on the check, or "Re-run all checks" on its suite. */
  rerun(commit: string, event: 'check_run' | 'check_suite' = 'check_run'): Promise<void> {
    return this.host.announce(this, { event, action: 'rerequested', run: this.check(commit)! });
  }

  /** Squashes the pull request onto the end of the queue. */
  async enqueue({ number, commit: head, title }: Pull): Promise<QueueEntry> {
    const parent = this.queue.at(-1)?.commit ?? (await this.tip());
    const tree = await this.git('merge-tree', '--write-tree', parent, head);
    const commit = await this.git('commit-tree', '-p', parent, '-m', `${title} (#${number})`, tree);
    const entry = { number, commit, parent, ref: `refs/heads/gh-readonly-queue/main/pr-${number}-${parent}` };
    await this.git('update-ref', entry.ref, commit);
    this.queue.push(entry);
    await this.host.announce(this, { event: 'merge_group', action: 'checks_requested', entry });
    return entry;
  }

  /** Takes an entry out, and leaves those behind it as they are until the caller queues them again. */
  async dequeue(entry: QueueEntry): Promise<void> {
    this.queue = this.queue.filter((each) => each !== entry);
    await this.git('update-ref', '-d', entry.ref);
    await this.host.announce(this, { event: 'merge_group', action: 'destroyed', entry });
  }

  /** Moves main to the first entry. */
  async advance(): Promise<void> {
    const entry = this.queue[0]!;
    const pull = this.pulls[entry.number - 1]!;
    await this.git('update-ref', 'refs/heads/main', entry.commit, entry.parent);
    pull.state = 'merged';
    await this.dequeue(entry);
    await this.host.announce(this, { event: 'pull_request', action: 'closed', pull });
  }

  private async commit(files: Files, parent: string): Promise<string> {
    await this.work.git('fetch', '--quiet', join(this.host.folder, `${this.path}.git`), parent);
    const commit = await this.work.commit(files, parent);
    await this.git('fetch', '--quiet', this.work.url, commit);
    return commit;
  }

  private async move(pull: Pull, commit: string, action: string): Promise<void> {
    await this.git('update-ref', `refs/pull/${pull.number}/head`, commit);
    if (!pull.fork) await this.git('update-ref', `refs/heads/${pull.branch}`, commit);
    pull.commit = commit;
    await this.host.announce(this, { event: 'pull_request', action, pull });
  }
}
