import { limits } from '@countersign/contracts/limits';
import type { Output, Parsed } from '@countersign/contracts/operations';
import { Problem } from '@countersign/contracts/problem';
import type { Anchoring } from '@countersign/contracts/questions';
import type { AuditStatus, LogPage, Signed } from '@countersign/contracts/record';
import { Injectable } from '@nestjs/common';
import { type Call, Handles } from '../handles';
import { Replica } from '../../log/replica';
import { TaskReader } from '../task-reader';
import { Writer } from '../../log/writer';
import { CommitQueries } from '../reconciler/commit-queries';
import { ReconcilerLink } from '../reconciler/reconciler-link';
import { Database } from '../../store/database';

/** A page may pass this by one event and double when it is escaped, and still fits a NATS message. */
const PAGE_BYTES = limits.natsMessageBytes / 2 - 2 * limits.eventBytes;
const ATTEST_SECONDS = 600;

/** One row for the whole page, so that this service does nothing for each event. */
const PAGE = `SELECT coalesce(string_agg(event, E'\\n' ORDER BY position), '') AS text,
    (array_agg(hash ORDER BY position DESC))[1] AS last_hash,
    (SELECT coalesce(max(position), 0) FROM countersign.events) AS head
  FROM (
    SELECT position, hash, event, sum(octet_length(event)) OVER (ORDER BY position) - octet_length(event) AS before
    FROM countersign.events WHERE position > $1 ORDER BY position LIMIT $2
  ) AS page WHERE before < ${PAGE_BYTES}`;

export const unanchored = ({ message }: Problem): Anchoring => ({
  sound: null,
  anchored: null,
  warning: `${message} Without its checkpoints, a cut tail or a recomputed chain would not show.`,
});

@Injectable()
export class RecordHandlers {
  constructor(
    private readonly database: Database,
    private readonly replica: Replica,
    private readonly writer: Writer,
    private readonly tasks: TaskReader,
    private readonly reconciler: ReconcilerLink,
    private readonly commits: CommitQueries,
  ) {}

  @Handles('get_audit_status')
  async status({ fresh }: Parsed<'get_audit_status'>): Promise<AuditStatus> {
    const anchoring = await this.reconciler.ask('status', { fresh }, fresh ? 5 : 2).catch(unanchored);
    // Another replica may have appended, and had it signed, meanwhile.
    if ((anchoring.anchored?.position ?? 0) > this.replica.head.position) await this.writer.sync();
    return { head: this.replica.head.position, ...anchoring };
  }

  @Handles('read_log')
  async readLog({ after = 0, limit = limits.pageSize }: Parsed<'read_log'>): Promise<LogPage> {
    const [page] = await this.database.query<LogPage>({ name: 'read-log', text: PAGE, values: [after, limit] });
    return { ...(page as LogPage), last_hash: page?.last_hash ?? undefined };
  }

  @Handles('get_attestation')
  async attestation({ task_id }: Parsed<'get_attestation'>): Promise<Signed> {
    const task = await this.tasks.read(task_id);
    const surroundings = await this.commits.surroundingsOf(task);
    return this.reconciler.ask('attest', { task_id, position: task.position, ...surroundings }, ATTEST_SECONDS);
  }

  @Handles('acknowledge_restore')
  async acknowledge({ reason }: Parsed<'acknowledge_restore'>, call: Call): Promise<Output<'acknowledge_restore'>> {
    const { missing } = await this.reconciler.ask('status', { fresh: true });
    if (!missing)
      throw new Problem('E_INVALID_STATE', 'No signed event is missing, so there is nothing to acknowledge.');
    return this.writer.submit('acknowledge_restore', { ...missing, reason }, call);
  }
}
