import { existsSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Client } from '@countersign/client/client';
import { fetchLogin } from '@countersign/client/fetch-login';
import type { OnBranch, QuestionInput } from '@countersign/contracts/questions';
import { Logins } from '@countersign/repo/git/logins';
import { objectFormatOf } from '@countersign/repo/git/mirror';
import { planMirror } from '@countersign/repo/git/plan-mirror';
import { Injectable, type OnApplicationShutdown, type OnModuleDestroy } from '@nestjs/common';
import { Copy } from './copy';
import type { History } from './history';

/** Mirrors of our own, in a temporary folder: they must not fill the disk that the checkpoints are on. */
@Injectable()
export class Repositories implements OnModuleDestroy, OnApplicationShutdown {
  private readonly stopping = new AbortController();
  private readonly copies = new Map<string, Promise<Copy>>();
  private readonly logins = new Logins((url) => fetchLogin(this.tasks, { url }, this.stopping.signal));

  constructor(private readonly tasks: Client) {}

  /** Fetches every branch. `someCommit` shows the repository's object format. */
  async fetch(url: string, someCommit = ''): Promise<Copy> {
    const copy = await this.copyOf(url, someCommit);
    await copy.fetch();
    return copy;
  }

  async history(url: string, someCommit: string | undefined): Promise<History> {
    return (await this.fetch(url, someCommit)).history();
  }

  /** Undefined unless the mirror has the commit, or a branch leads to it. */
  async treeOf(url: string, commit: string): Promise<string | undefined> {
    const copy = await this.copyOf(url, commit);
    return (await copy.hasAfter(commit, () => copy.fetch())) ? copy.mirror.treeOf(commit) : undefined;
  }

  /** While the repository is out of reach, what was fetched before answers. */
  async onBranch({ url, branch: name, commit, tree, fresh }: QuestionInput<'onBranch'>): Promise<OnBranch> {
    const copy = await this.copyOf(url, commit).catch(() => undefined);
    const look = async (): Promise<OnBranch> => {
      if (copy?.state === undefined) return { lacking: 'repository' };
      const branch = await copy.branch(name);
      if (!branch) return { lacking: 'branch' };
      const is_on = (await branch.leadsTo(commit)) || (tree !== undefined && (await branch.hasHad(tree)));
      return { branch: branch.name, is_on };
    };
    const known = await look();
    if (!fresh || ('is_on' in known && known.is_on)) return known;
    await copy?.fetch().catch(() => {});
    return look();
  }

  onModuleDestroy(): void {
    this.stopping.abort();
  }

  async onApplicationShutdown(): Promise<void> {
    for (const copy of await Promise.allSettled(this.copies.values())) {
      if (copy.status === 'fulfilled')
        await rm(copy.value.mirror.directory, { recursive: true, force: true, maxRetries: 3 });
    }
  }

  private copyOf(url: string, someCommit: string): Promise<Copy> {
    const format = objectFormatOf(someCommit);
    const key = `${format} ${url}`;
    const create = (): Promise<Copy> => this.create(url, format);
    // Whatever cleans the temporary folder may have taken the mirror.
    const check = (copy: Copy): Copy | Promise<Copy> =>
      existsSync(join(copy.mirror.directory, 'HEAD')) ? copy : create();
    const copy = this.copies.get(key)?.then(check, create) ?? create();
    this.copies.set(key, copy);
    return copy;
  }

  private async create(url: string, objectFormat: string): Promise<Copy> {
    const plan = await planMirror(url, objectFormat);
    const directory = await mkdtemp(join(tmpdir(), 'countersign-mirror-'));
    await plan.create(directory);
    return new Copy(plan.open(directory, process.env).using(this.logins), this.stopping.signal);
  }
}
