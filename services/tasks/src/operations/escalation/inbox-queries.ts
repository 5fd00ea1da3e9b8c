import type { Caller } from '@countersign/contracts/actor';
import type { Inbox, WaitingClaim } from '@countersign/contracts/inbox';
import type { Notice } from '@countersign/contracts/notice';
import { openEscalation } from '@countersign/contracts/open-notices';
import type { Parsed } from '@countersign/contracts/operations';
import { Problem } from '@countersign/contracts/problem';
import { type Task, TaskSummary } from '@countersign/contracts/task';
import { invalid } from '@countersign/domain/decision';
import { unaccepted } from '@countersign/domain/disclosures';
import { actionsOnNotice, actionsOnTask, isAddressedTo, mayAnswer, maySteer } from '@countersign/domain/inbox';
import { currentClaim } from '@countersign/domain/judgement';
import { mayMakeStand } from '@countersign/domain/standing';
import { Injectable } from '@nestjs/common';
import { type Call, Handles } from '../handles';
import { Replica } from '../../log/replica';
import { TaskReader } from '../task-reader';
import { Database } from '../../store/database';
import { readNotices, stateFrom } from '../../store/states';
import { Dossiers, type NoticeAndTask, verifiersOutput } from './dossiers';
import { cursorAt, type Positions, positionsIn } from './inbox-cursor';
import { approvalsFor, noticesFor, type Page, reviewsFor } from '../../store/notices/inbox';

type Row = { position: number; task: string | null; notice?: string };
type Placed<Item> = { item: Item; position: number };

@Injectable()
export class InboxQueries {
  constructor(
    private readonly database: Database,
    private readonly replica: Replica,
    private readonly dossiers: Dossiers,
    private readonly tasks: TaskReader,
  ) {}

  @Handles('get_inbox')
  async inbox({ notice_id, task_id, ...page }: Parsed<'get_inbox'>, { caller }: Call): Promise<Inbox> {
    if (notice_id === undefined) return task_id === undefined ? this.page(page, caller) : this.ofTask(task_id, caller);
    if (task_id !== undefined) invalid('/task_id', 'cannot go with notice_id');
    return { notices: [await this.oneNotice(notice_id, caller)], approvals: [], reviews: [], more: false };
  }

  private async page({ all = false, limit = 50, cursor }: Parsed<'get_inbox'>, caller: Caller): Promise<Inbox> {
    const registry = this.replica.registryOf(caller);
    const from = positionsIn(cursor);
    const claims = (page: Page, after: number): Promise<Placed<WaitingClaim>[]> =>
      this.collect(page, after, limit + 1, (row) => this.waitingClaim(stateFrom<Task>(row.task as string), caller));
    const noticed = (escalations: boolean, after: number): Promise<Placed<NoticeAndTask>[]> =>
      this.collect(noticesFor(registry, caller, all, escalations), after, limit + 1, (row) => {
        const notice = stateFrom<Notice>(row.notice as string);
        const task = row.task === null ? undefined : stateFrom<Task>(row.task);
        const shown =
          mayAnswer(registry, notice, task, caller) && (all || isAddressedTo(registry, notice, task, caller));
        return shown ? { notice, task } : undefined;
      });

    const [escalations, others, approvals, reviews] = await Promise.all([
      noticed(true, from.escalations),
      noticed(false, from.others),
      claims(approvalsFor(registry, caller), from.approvals),
      claims(reviewsFor(caller), from.reviews),
    ]);
    const more = Math.max(escalations.length + others.length, approvals.length, reviews.length) > limit;
    const to = { ...from };
    const take = <Item>(list: keyof Positions, found: Placed<Item>[], count = limit): Item[] => {
      const taken = found.slice(0, count);
      to[list] = taken.at(-1)?.position ?? from[list];
      return taken.map(({ item }) => item);
    };
    const urgent = take('escalations', escalations);
    const notices = [...urgent, ...take('others', others, limit - urgent.length)];
    return {
      notices: await Promise.all(notices.map((found) => this.withActions(found, caller))),
      approvals: take('approvals', approvals),
      reviews: take('reviews', reviews),
      more,
      next_cursor: more ? cursorAt(to) : undefined,
    };
  }

  private async collect<Item>(
    page: Page,
    from: number,
    count: number,
    pick: (row: Row) => Item | undefined,
  ): Promise<Placed<Item>[]> {
    const items: Placed<Item>[] = [];
    for (let after = from, size = count; ; size = Math.min(size * 4, 4000)) {
      const rows = await this.database.query<Row>(page(after, size));
      for (const row of rows) {
        const item = pick(row);
        if (item && items.push({ item, position: row.position }) === count) return items;
        after = row.position;
      }
      if (rows.length < size) return items;
    }
  }

  private async ofTask(id: string, caller: Caller): Promise<Inbox> {
    const task = await this.tasks.read(id);
    const notices = (await readNotices(this.database, task.open_notices ?? []))
      .filter((notice) => mayAnswer(this.replica.registryOf(caller), notice, task, caller))
      .sort((a, b) => Number(b.kind === 'escalation') - Number(a.kind === 'escalation') || a.position - b.position);
    const waiting = this.waitingClaim(task, caller);
    return {
      notices: await Promise.all(notices.map((notice) => this.withActions({ notice, task }, caller))),
      approvals: waiting?.actions.includes('approve') ? [waiting] : [],
      reviews: waiting?.actions.includes('verify') ? [waiting] : [],
      more: false,
    };
  }

  private waitingClaim(task: Task, caller: Caller): WaitingClaim | undefined {
    const actions = actionsOnTask(this.replica.registryOf(caller), task, caller);
    if (!actions.includes('reject')) return undefined;
    const claim = currentClaim(task);
    return {
      task: TaskSummary.parse(task),
      claim: claim.number,
      run: claim.run,
      claimant: claim.claimant,
      commit: claim.commit,
      summary: claim.summary,
      found: claim.found,
      wrong_tests: claim.wrong_tests,
      criteria: claim.criteria,
      acceptance_criteria: task.acceptance_criteria,
      output: verifiersOutput(claim),
      disclosures: unaccepted(this.replica.registryOf(caller), task, task.disclosures),
      may_stand: (actions.includes('approve') && mayMakeStand(task, caller)) || undefined,
      actions,
    };
  }

  private async oneNotice(id: string, caller: Caller): Promise<Inbox['notices'][number]> {
    const found = await this.dossiers.find(id);
    if (mayAnswer(this.replica.registryOf(caller), found.notice, found.task, caller))
      return this.withActions(found, caller);
    throw new Problem(
      'E_FORBIDDEN',
      `${id} is for its recipients and those who oversee its task, and never for a maker.`,
    );
  }

  private async withActions(found: NoticeAndTask, caller: Caller): Promise<Inbox['notices'][number]> {
    const { notice, task } = found;
    const actions = actionsOnNotice(this.replica.registryOf(caller), notice, task, caller);
    const waiting = task && actions.includes('reject') ? this.waitingClaim(task, caller) : undefined;
    const escalation = task && actions.includes('resume') ? openEscalation(task) : undefined;
    const may_steer = (task && maySteer(this.replica.registryOf(caller), notice, task, caller)) || undefined;
    return { ...(await this.dossiers.compile(found)), claim: waiting?.claim, waiting, escalation, may_steer, actions };
  }
}
