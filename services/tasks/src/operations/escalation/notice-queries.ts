import { isAnswered } from '@countersign/contracts/notice';
import type { Output, Parsed } from '@countersign/contracts/operations';
import { nextRecipients } from '@countersign/domain/recipients';
import { Injectable } from '@nestjs/common';
import { type Call, Handles } from '../handles';
import { Replica } from '../../log/replica';
import { countOpenNotices, readUnanswered, readUndelivered } from '../../store/notices/notices';
import { Dossiers } from './dossiers';

/** Keeps a dossier within one NATS message. */
const REJECTIONS_SENT = 12;

@Injectable()
export class NoticeQueries {
  constructor(
    private readonly replica: Replica,
    private readonly dossiers: Dossiers,
  ) {}

  @Handles('list_unanswered_notices')
  async unanswered(
    { after }: Parsed<'list_unanswered_notices'>,
    { reads }: Call,
  ): Promise<Output<'list_unanswered_notices'>> {
    return { notices: await readUnanswered(reads, after) };
  }

  @Handles('get_notice')
  async notice({ notice_id }: Parsed<'get_notice'>, { reads }: Call): Promise<Output<'get_notice'>> {
    const { notice, task } = await this.dossiers.find(reads, notice_id);
    return { notice, next_recipients: nextRecipients(this.replica.registryOf(notice), notice, task) };
  }

  @Handles('get_dossier')
  async dossier({ notice_id }: Parsed<'get_dossier'>, { reads }: Call): Promise<Output<'get_dossier'>> {
    const dossier = await this.dossiers.compile(reads, await this.dossiers.find(reads, notice_id));
    return { ...dossier, rejections: dossier.rejections.slice(-REJECTIONS_SENT) };
  }

  @Handles('count_notices')
  async count(_: unknown, { reads }: Call): Promise<Output<'count_notices'>> {
    return { kinds: await countOpenNotices(reads) };
  }

  @Handles('list_failed_deliveries')
  async failed(
    { cursor, limit = 100 }: Parsed<'list_failed_deliveries'>,
    { reads }: Call,
  ): Promise<Output<'list_failed_deliveries'>> {
    const found = await readUndelivered(reads, cursor, limit + 1);
    const notices = found.slice(0, limit);
    return {
      deliveries: notices.flatMap((notice) =>
        notice.deliveries
          .filter(({ status }) => status === 'failed')
          .map((delivery) => ({
            notice_id: notice.id,
            task_id: notice.task_id,
            ...delivery,
            answered: isAnswered(notice),
          })),
      ),
      next_cursor: found.length > limit ? notices.at(-1)?.position : undefined,
    };
  }
}
