import { Client } from '@countersign/client/client';
import type { Input } from '@countersign/contracts/operations';
import type { BranchCheck } from '@countersign/contracts/run';
import { log } from '@countersign/runtime/log';
import { Injectable } from '@nestjs/common';
import type { CleanContext } from '../clean-context';
import { failuresOnBase } from '../red-base/failures-on-base';
import { withJudge } from '../scans/threads';
import { Jobs } from './jobs';

type Found = Pick<Input<'report_branch'>, 'commit' | 'detail'>;

/** Looks at a red branch again. A check that cannot be made reports nothing, and tasks asks for another in time. */
@Injectable()
export class BranchChecks {
  constructor(
    private readonly jobs: Jobs,
    private readonly tasks: Client,
  ) {}

  async handle(check: BranchCheck, redelivered: boolean): Promise<void> {
    // Whatever ended the last worker might end this one too.
    if (redelivered) return;
    const { slots, stopping, contexts, reporting } = this.jobs;
    const { notice_id, repository } = check;
    const name = { repository: repository.name, branch: repository.follow };
    try {
      const found = await slots.use(
        stopping,
        () => {},
        (slot) => this.look(check, { ...contexts.of(check), slot }),
      );
      stopping.throwIfAborted();
      await this.tasks.call('report_branch', { ...name, notice_id, ...found }, reporting);
    } catch (err) {
      log.warn({ err, ...name }, 'a red branch could not be checked');
    }
  }

  private async look(check: BranchCheck, context: CleanContext): Promise<Found> {
    const { stopping: signal } = this.jobs;
    const commit = await context.mirrors.headOf(check.repository, signal);
    if (!commit) return {};
    const source = await context.mirrors.openAt(check.repository, commit, signal);
    const failures = await withJudge(check, signal, (judge) =>
      failuresOnBase({ context, signal, judge }, source, check.steps, true),
    ).finally(source.release);
    return { commit, detail: failures?.detail };
  }
}
