import type { Inbox, WaitingClaim } from '@countersign/contracts/inbox';
import type { Notice } from '@countersign/contracts/notice';
import { openEscalation } from '@countersign/contracts/open-notices';
import type { Parsed } from '@countersign/contracts/operations';
import { Problem } from '@countersign/contracts/problem';
import { type Task, TaskSummary } from '@countersign/contracts/task';
import { invalid } from '@countersign/domain/decision';
import { unaccepted } from '@countersign/domain/disclosures';
import { actionsOnNotice, actionsOnTask, isAddressedTo, mayAnswer, maySteer } from '@countersign/domain/inbox';
import { type Reach, reachOf, seatsOf } from '@countersign/domain/inbox-reach';
import { currentClaim } from '@countersign/domain/judgement';
import { mayMakeStand } from '@countersign/domain/standing';
import { Injectable } from '@nestjs/common';
import { type Call, Handles } from '../handles';
import { Replica } from '../../log/replica';
import { TaskReader } from '../task-reader';
import { findNotices } from '../../store/notices/notices';
import type { Reads } from '../../store/reads';
import { stateFrom } from '../../store/states';
import { Dossiers, type NoticeAndTask, verifiersOutput } from './dossiers';
import { cursorAt, type Positions, positionsIn } from './inbox-cursor';
import { approvalsFor, collect, noticesFor, type Page, reviewsFor } from '../../store/notices/inbox';

/** An inbox spans projects, so each task and notice is judged by the caller's seat in its own. */
type Reader = { reads: Reads; seatIn: ReturnType<typeof seatsOf> };
type Placed<Item> = { item: Item; position: number };

@Injectable()
export class InboxQueries {
  constructor(
    private readonly replica: Replica,
    private readonly dossiers: Dossiers,
    private readonly tasks: TaskReader,
  ) {}

  @Handles('get_inbox')
  async inbox({ notice_id, task_id, ...page }: Parsed<'get_inbox'>, { caller, reads }: Call): Promise<Inbox> {
    const { installation } = this.replica;
    const reader = { reads, seatIn: seatsOf(installation, caller) };
    if (notice_id === undefined)
      return task_id === undefined
        ? this.page(page, reader, reachOf(installation, caller))
        : this.ofTask(task_id, reader);
    if (task_id !== undefined) invalid('/task_id', 'cannot go with notice_id');
    return { notices: [await this.oneNotice(notice_id, reader)], approvals: [], reviews: [], more: false };
  }

  private async page(
    { all = false, limit = 50, cursor }: Parsed<'get_inbox'>,
    reader: Reader,
    reach: Reach,
  ): Promise<Inbox> {
    const from = positionsIn(cursor);
    const claims = (page: Page, after: number): Promise<Placed<WaitingClaim>[]> =>
      collect(reader.reads, page, after, limit + 1, (row) =>
        this.waitingClaim(stateFrom<Task>(row.task as string), reader),
      );
    const noticed = (escalations: boolean, after: number): Promise<Placed<NoticeAndTask>[]> =>
      collect(reader.reads, noticesFor(reach, all, escalations), after, limit + 1, (row) => {
        const notice = stateFrom<Notice>(row.notice as string);
        const task = row.task === null ? undefined : stateFrom<Task>(row.task);
        const [registry, caller] = reader.seatIn(notice.project);
        const shown =
          mayAnswer(registry, notice, task, caller) && (all || isAddressedTo(registry, notice, task, caller));
        return shown ? { notice, task } : undefined;
      });

    const [escalations, others, approvals, reviews] = await Promise.all([
      noticed(true, from.escalations),
      noticed(false, from.others),
      claims(approvalsFor(reach), from.approvals),
      claims(reviewsFor(reach), from.reviews),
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
      notices: await Promise.all(notices.map((found) => this.withActions(found, reader))),
      approvals: take('approvals', approvals),
      reviews: take('reviews', reviews),
      more,
      next_cursor: more ? cursorAt(to) : undefined,
    };
  }

  private async ofTask(id: string, reader: Reader): Promise<Inbox> {
    const task = await this.tasks.read(reader.reads, id);
    const [registry, caller] = reader.seatIn(task.project);
    const notices = (await findNotices(reader.reads, task.open_notices ?? []))
      .filter((notice) => mayAnswer(registry, notice, task, caller))
      .sort((a, b) => Number(b.kind === 'escalation') - Number(a.kind === 'escalation') || a.position - b.position);
    const waiting = this.waitingClaim(task, reader);
    return {
      notices: await Promise.all(notices.map((notice) => this.withActions({ notice, task }, reader))),
      approvals: waiting?.actions.includes('approve') ? [waiting] : [],
      reviews: waiting?.actions.includes('verify') ? [waiting] : [],
      more: false,
    };
  }

  private waitingClaim(task: Task, reader: Reader): WaitingClaim | undefined {
    const [registry, caller] = reader.seatIn(task.project);
    const actions = actionsOnTask(registry, task, caller);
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
      disclosures: unaccepted(registry, task, task.disclosures),
      may_stand: (actions.includes('approve') && mayMakeStand(task, caller)) || undefined,
      actions,
    };
  }

  private async oneNotice(id: string, reader: Reader): Promise<Inbox['notices'][number]> {
    const found = await this.dossiers.find(reader.reads, id);
    const [registry, caller] = reader.seatIn(found.notice.project);
    if (mayAnswer(registry, found.notice, found.task, caller)) return this.withActions(found, reader);
    throw new Problem(
      'E_FORBIDDEN',
      `${id} is for its recipients and those who oversee its task, and never for a maker.`,
    );
  }

  private async withActions(found: NoticeAndTask, reader: Reader): Promise<Inbox['notices'][number]> {
    const { notice, task } = found;
    const [registry, caller] = reader.seatIn(notice.project);
    const actions = actionsOnNotice(registry, notice, task, caller);
    const waiting = task && actions.includes('reject') ? this.waitingClaim(task, reader) : undefined;
    const escalation = task && actions.includes('resume') ? openEscalation(task) : undefined;
    const may_steer = (task && maySteer(registry, notice, task, caller)) || undefined;
    return {
      ...(await this.dossiers.compile(reader.reads, found)),
      claim: waiting?.claim,
      waiting,
      escalation,
      may_steer,
      actions,
    };
  }
}
