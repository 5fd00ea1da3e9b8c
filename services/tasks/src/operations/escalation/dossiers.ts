import { describeFinding, describeJudgement } from '@countersign/client/describe';
import type { Claim } from '@countersign/contracts/claim';
import { excerpt } from '@countersign/contracts/excerpt';
import type { Dossier, Rejection } from '@countersign/contracts/inbox';
import type { Notice } from '@countersign/contracts/notice';
import { type Task, TaskSummary } from '@countersign/contracts/task';
import { notFound } from '@countersign/domain/decision';
import { costsStrike } from '@countersign/domain/judgement';
import { Injectable } from '@nestjs/common';
import { TaskReader } from '../task-reader';
import { findNotices, readRefusalBefore } from '../../store/notices/notices';
import type { Reads } from '../../store/reads';
import { ADVICE } from './advice';

const OUTPUT_LENGTH = 8000;

export interface NoticeAndTask {
  notice: Notice;
  task?: Task;
}

export const verifiersOutput = (claim: Claim): string => excerpt(describeJudgement(claim), OUTPUT_LENGTH);

function rejectionsIn(lineage: Task[]): Rejection[] {
  let strikes = 0;
  return lineage.flatMap(({ id, claims }) =>
    claims
      .filter(({ status }) => status === 'rejected')
      .map((claim) => ({
        task_id: id,
        claim: claim.number,
        strike: costsStrike(claim) ? ++strikes : undefined,
        claimant: claim.claimant,
        commit: claim.commit,
        time: (claim.approval ?? claim.verdict)?.time ?? claim.submitted_at,
        output: verifiersOutput(claim),
        logs: (claim.result?.steps ?? []).flatMap(({ name, status, hidden, log_digest }) =>
          status === 'failed' && !hidden && log_digest ? { step: name, digest: log_digest } : [],
        ),
      })),
  );
}

@Injectable()
export class Dossiers {
  constructor(private readonly tasks: TaskReader) {}

  async find(reads: Reads, id: string): Promise<NoticeAndTask> {
    const [notice = notFound(`There is no notice ${id}.`)] = await findNotices(reads, [id]);
    return { notice, task: notice.task_id === undefined ? undefined : await this.tasks.read(reads, notice.task_id) };
  }

  async compile(reads: Reads, { notice, task }: NoticeAndTask): Promise<Dossier> {
    const escalated = notice.kind === 'escalation' ? task : undefined;
    const reason = notice.closed_at ? undefined : escalated?.escalation?.reason;
    return {
      ...notice,
      task: task && TaskSummary.parse(task),
      reason,
      advice: ADVICE[reason ?? notice.kind],
      rejections: escalated ? rejectionsIn(await this.tasks.lineage(reads, escalated.id)) : [],
      guidance: reason && escalated?.guidance,
      proposal: task?.proposals?.find(({ notice_id }) => notice_id === notice.id),
      refusal: reason === 'refusals' ? await this.lastRefusal(reads, notice) : undefined,
    };
  }

  private async lastRefusal(reads: Reads, notice: Notice): Promise<string | undefined> {
    const refusal = await readRefusalBefore(reads, notice);
    return refusal && excerpt(refusal.findings.map(describeFinding).join('\n'), OUTPUT_LENGTH);
  }
}
