import { setTimeout as sleep } from 'node:timers/promises';
import { hashOf } from '@countersign/audit/chain';
import type { EarlyRun } from '@countersign/contracts/base-run';
import { canonicalJson } from '@countersign/contracts/canonical-json';
import { environmentOf } from '@countersign/contracts/environment';
import type { Repository } from '@countersign/contracts/repository';
import type { ContractStep } from '@countersign/contracts/step';
import { subjects } from '@countersign/contracts/subjects';
import type { Task } from '@countersign/contracts/task';
import { BEFORE_CLAIM } from '@countersign/domain/guards';
import { jobIn, mayUse } from '@countersign/domain/pools';
import { isMaker } from '@countersign/domain/standing';
import { log } from '@countersign/runtime/log';
import { Nats } from '@countersign/runtime/nats';
import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { Replica } from '../log/replica';
import { Bundles } from '../store/pools/bundles';
import { ASK_AGAIN_MS, EarlyRunStore } from '../store/pools/early-runs';

/** A claim that follows its task this soon, as a hook's does, is quicker if it runs its base beside its own runs. */
const GRACE_MS = 2000;
const REMEMBERED = 10_000;

interface Expected {
  pool: string;
  repository: Repository;
  at: { base?: string; follow?: string };
  steps: ContractStep[];
  isMakers?(author: string): boolean;
}

/** Tells a pool of the bases on which claims are expected. A message that is lost costs only time, so none is queued. */
@Injectable()
export class EarlyRuns {
  /** It spares Postgres the other tasks of a plan. */
  private readonly asked = new LRUCache<string, true>({ max: REMEMBERED, ttl: ASK_AGAIN_MS });

  constructor(
    private readonly nats: Nats,
    private readonly store: EarlyRunStore,
    private readonly bundles: Bundles,
    private readonly replica: Replica,
  ) {}

  expectClaimOn({ id, repository }: Task): void {
    if (!repository) return;
    sleep(GRACE_MS, undefined, { ref: false })
      .then(() => this.askForTask(id))
      .catch((err: unknown) => log.debug({ err, task: id }, 'a base is not run early'));
  }

  async ask({ pool, repository: registered, at, steps: all, isMakers }: Expected): Promise<void> {
    const registry = this.replica.registryOf(registered);
    if (!mayUse(registry, pool)) return;
    const { name, project, url, setup, known_failures } = registered;
    const repository = { ...at, name, url, setup, known_failures, ...environmentOf(registered), protect: [] };
    const steps = all.flatMap(({ author, required, ...step }) =>
      'digest' in step ? [] : { ...step, by_maker: isMakers?.(author) ?? false },
    );
    const id = hashOf(canonicalJson({ pool, repository, steps })).slice(0, 32);
    if (steps.length === 0 || this.asked.has(id)) return;
    this.asked.set(id, true);
    if (!(await this.store.add(pool, id, name))) return;
    const shelf = { project, repository: name };
    const bundled = at.base !== undefined && (await this.bundles.holding(shelf, at.base)).length > 0;
    const early: EarlyRun = {
      ...jobIn(project),
      id,
      repository: { ...repository, fence: registry.fence },
      steps,
      bundled,
    };
    this.nats.connection.publish(subjects.early(pool), JSON.stringify(early));
  }

  private async askForTask(id: string): Promise<void> {
    const task = await this.replica.task(id);
    const repository = this.replica.installation.repositories.get(task?.repository?.name ?? '');
    if (!task || !repository || !BEFORE_CLAIM.includes(task.status)) return;
    const { pool, verification_steps: steps, repository: { base, follow } = {} } = task;
    await this.ask({ pool, repository, at: { base, follow }, steps, isMakers: (author) => isMaker(task, author) });
  }
}
