import { FORGE } from '@countersign/contracts/actor';
import type { Output, Parsed } from '@countersign/contracts/operations';
import type { PullRequestStanding } from '@countersign/contracts/operations/forge';
import { OPEN } from '@countersign/domain/guards';
import { Injectable } from '@nestjs/common';
import { type Call, Handles } from '../handles';
import { Writer } from '../../log/writer';
import { CommitQueries } from '../reconciler/commit-queries';
import { Database } from '../../store/database';

const OPEN_OWN_TASKS = `SELECT id, (state::json -> 'claims' -> -1 -> 'pull_request' ->> 'number')::integer AS number
  FROM countersign.tasks WHERE assigner = $1 AND status = ANY($2) AND repository = $3`;

@Injectable()
export class PullRequestHandlers {
  constructor(
    private readonly writer: Writer,
    private readonly commits: CommitQueries,
    private readonly database: Database,
  ) {}

  @Handles('follow_pull_request')
  async follow(pull: Parsed<'follow_pull_request'>, call: Call): Promise<PullRequestStanding> {
    const standing = await this.writer.submit('follow_pull_request', pull, call);
    const { task, claim, due, obstacle } = standing;
    if (due || obstacle || !task || task.status !== 'verified' || claim !== task.claims.length) return standing;
    return { ...standing, obstacle: await this.commits.whyNotCounting(task, pull.target) };
  }

  @Handles('close_pull_request')
  async close(
    { repository, number, end }: Parsed<'close_pull_request'>,
    call: Call,
  ): Promise<Output<'close_pull_request'>> {
    const own_tasks = (await this.openIn(repository)).flatMap((task) => (task.number === number ? task.id : []));
    return this.writer.submit('close_pull_request', { own_tasks, end }, call);
  }

  @Handles('list_pull_requests')
  async list({ repository }: Parsed<'list_pull_requests'>): Promise<Output<'list_pull_requests'>> {
    return { numbers: (await this.openIn(repository)).flatMap(({ number }) => number ?? []) };
  }

  private openIn(repository: string): Promise<{ id: string; number: number | null }[]> {
    return this.database.query({ text: OPEN_OWN_TASKS, values: [FORGE, OPEN, repository] });
  }
}
