import { hashOf } from '@countersign/audit/chain';
import type { Output, Parsed } from '@countersign/contracts/operations';
import type { BranchCheck } from '@countersign/contracts/run';
import { keyOfBranch } from '@countersign/domain/branches';
import { dispatchedRepository } from '@countersign/domain/dispatch';
import { stepsOf } from '@countersign/domain/floor';
import { jobIn, poolForBranch } from '@countersign/domain/pools';
import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { type Call, Handles } from '../handles';
import { Replica } from '../../log/replica';
import { restoreSteps } from '../../relay/restore-steps';
import { Artifacts } from '../../store/artifacts';
import { TrialQueue } from './trial-queue';

/** A branch can be mended without a commit, as when a registry is back, and a check can be lost. */
const AGAIN_MS = 600_000;

/** Has a pool look at a red branch whenever its tip or its repository's settings change. A check is queued as a trial is. */
@Injectable()
export class BranchChecks {
  private readonly asked = new LRUCache<string, true>({ max: 10_000, ttl: AGAIN_MS });

  constructor(
    private readonly replica: Replica,
    private readonly queue: TrialQueue,
    private readonly artifacts: Artifacts,
  ) {}

  @Handles('list_red_branches')
  list(): Output<'list_red_branches'> {
    const { branches, repositories } = this.replica.installation;
    return {
      branches: [...branches.values()].flatMap(({ red }) => {
        const url = red && repositories.get(red.repository)?.url;
        if (!red || !url) return [];
        const { detail, ...rest } = red;
        return { ...rest, url };
      }),
    };
  }

  @Handles('check_branch')
  async check({ tip, ...name }: Parsed<'check_branch'>, { caller }: Call): Promise<Output<'check_branch'>> {
    const registry = this.replica.registryOf(caller);
    const { red } = registry.branches.get(keyOfBranch(name)) ?? {};
    const registered = registry.repositories.get(name.repository);
    const pool = red && poolForBranch(registry, red);
    if (!red || !registered || !pool) return { acted: false };
    const { notice_id } = red;
    const [key, job] = [
      hashOf(JSON.stringify([notice_id, pool, tip, registered])),
      { id: notice_id, pool, project: caller.project },
    ];
    if (this.asked.has(key) || (await this.queue.has(job))) return { acted: false };

    const check: BranchCheck = {
      ...jobIn(caller.project),
      notice_id,
      repository: { ...dispatchedRepository(registry, registered), follow: name.branch },
      steps: await restoreSteps(this.artifacts, stepsOf(registered), () => false),
    };
    const acted = (await this.queue.add(job, JSON.stringify([check]))) === undefined;
    if (acted) this.asked.set(key, true);
    return { acted };
  }
}
