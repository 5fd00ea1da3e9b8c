import type { Parsed } from '@countersign/contracts/operations';
import { Problem } from '@countersign/contracts/problem';
import { openRun } from '@countersign/domain/dispatch';
import { mayUse } from '@countersign/domain/pools';
import { Injectable } from '@nestjs/common';
import { Replica } from '../../log/replica';
import type { Shelf } from '../../store/pools/bundles';
import { EarlyRunStore } from '../../store/pools/early-runs';
import { Trials } from '../../store/pools/trials';

type Job = Parsed<'list_bundles'>['job'];

/** A pool gets at a repository only while it has something of that repository to run. */
@Injectable()
export class OpenJobs {
  constructor(
    private readonly earlyRuns: EarlyRunStore,
    private readonly trials: Trials,
    private readonly replica: Replica,
  ) {}

  async repositoryOf(job: Job | undefined, pool: string): Promise<Shelf> {
    const shelf = job && (await this.find(job, pool));
    if (shelf && mayUse(this.replica.registryOf(shelf), pool)) return shelf;
    throw new Problem('E_FORBIDDEN', `The pool ${pool} has no such run or trial open.`);
  }

  private async find(job: Job, pool: string): Promise<Shelf | undefined> {
    if ('trial' in job) return this.trials.shelfOf({ id: job.trial, pool });
    if ('early_run' in job) return this.registered(await this.earlyRuns.repositoryOf(pool, job.early_run));
    const task = await this.replica.task(job.task_id);
    return task?.pool === pool && openRun(task) ? this.registered(task.repository?.name) : undefined;
  }

  private registered(name = ''): Shelf | undefined {
    const repository = this.replica.installation.repositories.get(name);
    return repository && { project: repository.project, repository: name };
  }
}
