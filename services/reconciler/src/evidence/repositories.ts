import { existsSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { git } from '@countersign/repo/git/git';
import { type Mirror, objectFormatOf } from '@countersign/repo/git/mirror';
import { planMirror } from '@countersign/repo/git/plan-mirror';
import { Injectable, type OnApplicationShutdown, type OnModuleDestroy } from '@nestjs/common';
import { History } from './history';

const FETCH_MS = 300_000;

interface Copy {
  mirror: Mirror;
  branches?: string;
  history?: History;
}

/** Mirrors of our own, in a temporary folder: they must not fill the disk that the checkpoints are on. */
@Injectable()
export class Repositories implements OnModuleDestroy, OnApplicationShutdown {
  private readonly stopping = new AbortController();
  private readonly copies = new Map<string, Copy>();
  private readonly fetches = new Map<string, Promise<unknown>>();

  /** Fetches every branch. `someCommit` shows the repository's object format. */
  history(url: string, someCommit: string | undefined): Promise<History> {
    const history = Promise.allSettled([this.fetches.get(url)]).then(() => this.fetch(url, someCommit ?? ''));
    this.fetches.set(url, history);
    return history;
  }

  /** Undefined unless a branch leads to the commit. */
  async treeOf(url: string, commit: string): Promise<string | undefined> {
    const known = await this.copies.get(url)?.history?.treeOf(commit);
    return known ?? (await this.history(url, commit)).treeOf(commit);
  }

  onModuleDestroy(): void {
    this.stopping.abort();
  }

  async onApplicationShutdown(): Promise<void> {
    for (const { mirror } of this.copies.values())
      await rm(mirror.directory, { recursive: true, force: true, maxRetries: 3 });
  }

  private async fetch(url: string, someCommit: string): Promise<History> {
    const known = this.copies.get(url);
    // Whatever cleans the temporary folder may have taken the mirror.
    const copy =
      known && existsSync(join(known.mirror.directory, 'HEAD'))
        ? known
        : await this.create(url, objectFormatOf(someCommit));
    const { mirror } = copy;
    const signal = AbortSignal.any([this.stopping.signal, AbortSignal.timeout(FETCH_MS)]);
    await mirror.fetch(['+refs/heads/*:refs/heads/*'], signal);
    const branches = await git(['for-each-ref', '--format=%(objectname)'], { cwd: mirror.directory });
    if (!copy.history || branches !== copy.branches) copy.history = await History.read(mirror);
    copy.branches = branches;
    return copy.history;
  }

  private async create(url: string, objectFormat: string): Promise<Copy> {
    const directory = await mkdtemp(join(tmpdir(), 'countersign-mirror-'));
    const plan = await planMirror(url, objectFormat);
    await plan.create(directory);
    const copy = { mirror: plan.open(directory, process.env) };
    this.copies.set(url, copy);
    return copy;
  }
}
