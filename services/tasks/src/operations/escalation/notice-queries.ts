import { limits } from '@countersign/contracts/limits';
import { isAnswered, type Notice } from '@countersign/contracts/notice';
import type { Output, Parsed } from '@countersign/contracts/operations';
import { nextRecipients } from '@countersign/domain/recipients';
import { Injectable } from '@nestjs/common';
import { Handles } from '../handles';
import { Replica } from '../../log/replica';
import { Conditions } from '../../store/conditions';
import { Database } from '../../store/database';
import { Dossiers } from './dossiers';
import { stateFrom } from '../../store/states';

/** Keeps a dossier within one NATS message. */
const REJECTIONS_SENT = 12;

const UNANSWERED = `SELECT id, kind, position FROM countersign.notices WHERE open AND NOT acknowledged AND position > $1
  ORDER BY position LIMIT ${limits.pageSize}`;
const COUNTS = `SELECT kind, count(*) AS open, count(*) FILTER (WHERE unrouted AND NOT acknowledged) AS unrouted,
    count(*) FILTER (WHERE undelivered AND NOT acknowledged) AS undelivered
  FROM countersign.notices WHERE open GROUP BY kind`;

@Injectable()
export class NoticeQueries {
  constructor(
    private readonly database: Database,
    private readonly replica: Replica,
    private readonly dossiers: Dossiers,
  ) {}

  @Handles('list_unanswered_notices')
  async unanswered({ after }: Parsed<'list_unanswered_notices'>): Promise<Output<'list_unanswered_notices'>> {
    return { notices: await this.database.query({ text: UNANSWERED, values: [after] }) };
  }

  @Handles('get_notice')
  async notice({ notice_id }: Parsed<'get_notice'>): Promise<Output<'get_notice'>> {
    const { notice, task } = await this.dossiers.find(notice_id);
    return { notice, next_recipients: nextRecipients(this.replica.registryOf(notice), notice, task) };
  }

  @Handles('get_dossier')
  async dossier({ notice_id }: Parsed<'get_dossier'>): Promise<Output<'get_dossier'>> {
    const dossier = await this.dossiers.compile(await this.dossiers.find(notice_id));
    return { ...dossier, rejections: dossier.rejections.slice(-REJECTIONS_SENT) };
  }

  @Handles('count_notices')
  async count(): Promise<Output<'count_notices'>> {
    return { kinds: await this.database.query({ text: COUNTS }) };
  }

  @Handles('list_failed_deliveries')
  async failed({ cursor, limit = 100 }: Parsed<'list_failed_deliveries'>): Promise<Output<'list_failed_deliveries'>> {
    const where = new Conditions().and('position < ?', cursor);
    const text = `SELECT state FROM countersign.notices WHERE undelivered AND ${where}
      ORDER BY position DESC LIMIT ${where.parameter(limit + 1)}`;
    const rows = await this.database.query<{ state: string }>({ text, values: where.values });
    const notices = rows.slice(0, limit).map(({ state }) => stateFrom<Notice>(state));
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
      next_cursor: rows.length > limit ? notices.at(-1)?.position : undefined,
    };
  }
}
