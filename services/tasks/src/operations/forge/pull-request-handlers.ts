import type { Output, Parsed } from '@countersign/contracts/operations';
import type { PullRequestStanding } from '@countersign/contracts/operations/forge';
import { Injectable } from '@nestjs/common';
import { type Call, Handles } from '../handles';
import { Writer } from '../../log/writer';
import { CommitQueries } from '../reconciler/commit-queries';
import { readForgeTasks } from '../../store/tasks/forge-tasks';

@Injectable()
export class PullRequestHandlers {
  constructor(
    private readonly writer: Writer,
    private readonly commits: CommitQueries,
  ) {}

  @Handles('follow_pull_request')
  async follow(pull: Parsed<'follow_pull_request'>, call: Call): Promise<PullRequestStanding> {
    const standing = await this.writer.submit('follow_pull_request', pull, call);
    const { task, claim, due, obstacle } = standing;
    if (due || obstacle || !task || task.status !== 'verified' || claim !== task.claims.length) return standing;
    return { ...standing, obstacle: await this.commits.whyNotCounting(call.reads, task, pull.target) };
  }

  @Handles('close_pull_request')
  async close(
    { repository, number, end }: Parsed<'close_pull_request'>,
    call: Call,
  ): Promise<Output<'close_pull_request'>> {
    const own_tasks = (await readForgeTasks(call.reads, repository)).flatMap((task) =>
      task.number === number ? task.id : [],
    );
    return this.writer.submit('close_pull_request', { own_tasks, end }, call);
  }

  @Handles('list_pull_requests')
  async list({ repository }: Parsed<'list_pull_requests'>, call: Call): Promise<Output<'list_pull_requests'>> {
    return { numbers: (await readForgeTasks(call.reads, repository)).flatMap(({ number }) => number ?? []) };
  }
}
