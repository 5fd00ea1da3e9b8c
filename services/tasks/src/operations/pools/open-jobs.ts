import type { Parsed } from '@countersign/contracts/operations';
import { Problem } from '@countersign/contracts/problem';
import { openRun } from '@countersign/domain/dispatch';
import { Injectable } from '@nestjs/common';
import { Replica } from '../../log/replica';
import { Database } from '../../store/database';
import { repositoryOfEarlyRun } from '../../store/early-runs';
import { repositoryOfTrial } from '../../store/trials';

type Job = Parsed<'list_bundles'>['job'];

/** A pool gets at a repository only while it has something of that repository to run. */
@Injectable()
export class OpenJobs {
  constructor(
    private readonly database: Database,
    private readonly replica: Replica,
  ) {}

  async repositoryOf(job: Job | undefined, pool: string): Promise<string> {
    const name = job && (await this.find(job, pool));
    if (name) return name;
    throw new Problem('E_FORBIDDEN', `The pool ${pool} has no such run or trial open.`);
  }

  private async find(job: Job, pool: string): Promise<string | undefined> {
    if ('trial' in job) return repositoryOfTrial(this.database, { id: job.trial, pool });
    if ('early_run' in job) return repositoryOfEarlyRun(this.database, pool, job.early_run);
    const task = await this.replica.task(job.task_id);
    return task?.pool === pool && openRun(task) ? task.repository?.name : undefined;
  }
}
