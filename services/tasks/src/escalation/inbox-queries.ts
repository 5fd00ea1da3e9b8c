import type { Caller } from '@countersign/contracts/actor';
import type { Inbox, WaitingClaim } from '@countersign/contracts/inbox';
import type { Notice } from '@countersign/contracts/notice';
import type { Parsed } from '@countersign/contracts/operations';
import { Problem } from '@countersign/contracts/problem';
import { type Task, TaskSummary } from '@countersign/contracts/task';
import { unaccepted } from '@countersign/domain/disclosures';
import { actionsOnNotice, actionsOnTask, isAddressedTo, mayAnswer } from '@countersign/domain/inbox';
import { currentClaim } from '@countersign/domain/judgement';
import { mayMakeStand } from '@countersign/domain/standing';
import { Injectable } from '@nestjs/common';
import { Handles } from '../doors/handles';
import { Replica } from '../log/replica';
import type { Call } from '../log/submission';
import { Database } from '../store/database';
import { Dossiers, type NoticeAndTask, verifiersOutput } from './dossiers';
import { approvalsFor, noticesFor, type Page, reviewsFor } from './inbox-statements';

type Row = { position: number; task: string | null; notice?: string };

@Injectable()
export class InboxQueries {
  constructor(
    private readonly database: Database,
    private readonly replica: Replica,
    private readonly dossiers: Dossiers,
  ) {}

  @Handles('get_inbox')
  async inbox({ all = false, notice_id, limit = 50 }: Parsed<'get_inbox'>, { caller }: Call): Promise<Inbox> {
    if (notice_id !== undefined)
      return { notices: [await this.oneNotice(notice_id, caller)], approvals: [], reviews: [], more: false };
    const { registry } = this.replica;
    const claims = (page: Page): Promise<WaitingClaim[]> =>
      this.collect(page, limit + 1, (row) => this.waitingClaim(JSON.parse(row.task as string) as Task, caller));
    const noticed = (escalations: boolean): Promise<NoticeAndTask[]> =>
      this.collect(noticesFor(registry, caller, all, escalations), limit + 1, (row) => {
        const notice = JSON.parse(row.notice as string) as Notice;
        const task = row.task === null ? undefined : (JSON.parse(row.task) as Task);
        const shown =
          mayAnswer(registry, notice, task, caller) && (all || isAddressedTo(registry, notice, task, caller));
        return shown ? { notice, task } : undefined;
      });

    const [escalations, others, approvals, reviews] = await Promise.all([
      noticed(true),
      noticed(false),
      claims(approvalsFor(registry, caller)),
      claims(reviewsFor(caller)),
    ]);
    const notices = [...escalations, ...others];
    return {
      notices: await Promise.all(notices.slice(0, limit).map((found) => this.withActions(found, caller))),
      approvals: approvals.slice(0, limit),
      reviews: reviews.slice(0, limit),
      more: [notices, approvals, reviews].some(({ length }) => length > limit),
    };
  }

  private async collect<Item>(page: Page, count: number, pick: (row: Row) => Item | undefined): Promise<Item[]> {
    const items: Item[] = [];
    for (let after = 0, size = count; ; size = Math.min(size * 4, 4000)) {
      const rows = await this.database.query<Row>(page(after, size));
      for (const row of rows) {
        const item = pick(row);
        if (item && items.push(item) === count) return items;
        after = row.position;
      }
      if (rows.length < size) return items;
    }
  }

  private waitingClaim(task: Task, caller: Caller): WaitingClaim | undefined {
    const actions = actionsOnTask(this.replica.registry, task, caller);
    if (actions.length === 0) return undefined;
    const claim = currentClaim(task);
    return {
      task: TaskSummary.parse(task),
      claim: claim.number,
      claimant: claim.claimant,
      commit: claim.commit,
      summary: claim.summary,
      wrong_tests: claim.wrong_tests,
      criteria: claim.criteria,
      acceptance_criteria: task.acceptance_criteria,
      output: verifiersOutput(claim),
      disclosures: unaccepted(this.replica.registry, task, task.disclosures),
      may_stand: (actions.includes('approve') && mayMakeStand(task, caller)) || undefined,
      actions,
    };
  }

  private async oneNotice(id: string, caller: Caller): Promise<Inbox['notices'][number]> {
    const found = await this.dossiers.find(id);
    if (mayAnswer(this.replica.registry, found.notice, found.task, caller)) return this.withActions(found, caller);
    throw new Problem(
      'E_FORBIDDEN',
      `${id} is for its recipients and those who oversee its task, and never for a maker.`,
    );
  }

  private async withActions(found: NoticeAndTask, caller: Caller): Promise<Inbox['notices'][number]> {
    const actions = actionsOnNotice(this.replica.registry, found.notice, found.task, caller);
    const claim = actions.includes('reject') ? found.task?.claims.length : undefined;
    return { ...(await this.dossiers.compile(found)), claim, actions };
  }
}
