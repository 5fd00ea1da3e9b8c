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
import { readLogPage } from '../../store/audit/log-pages';
import { asSeenBy } from './as-seen-by';

const ATTEST_SECONDS = 600;

export const unanchored = ({ message }: Problem): Anchoring => ({
  sound: null,
  anchored: null,
  warning: `${message} Without its checkpoints, a cut tail or a recomputed chain would not show.`,
});

@Injectable()
export class RecordHandlers {
  constructor(
    private readonly replica: Replica,
    private readonly writer: Writer,
    private readonly tasks: TaskReader,
    private readonly reconciler: ReconcilerLink,
    private readonly commits: CommitQueries,
  ) {}

  @Handles('get_audit_status')
  async status({ fresh }: Parsed<'get_audit_status'>, { caller }: Call): Promise<AuditStatus> {
    const anchoring = await this.reconciler.ask('status', { fresh }, fresh ? 5 : 2).catch(unanchored);
    // Another replica may have appended, and had it signed, meanwhile.
    if ((anchoring.anchored?.position ?? 0) > this.replica.head.position) await this.writer.sync();
    return asSeenBy(caller, { head: this.replica.head.position, ...anchoring });
  }

  @Handles('read_log')
  readLog({ after = 0, limit = limits.pageSize }: Parsed<'read_log'>, { reads }: Call): Promise<LogPage> {
    return readLogPage(reads, after, limit);
  }

  @Handles('get_attestation')
  async attestation({ task_id }: Parsed<'get_attestation'>, { reads }: Call): Promise<Signed> {
    const task = await this.tasks.read(reads, task_id);
    const surroundings = await this.commits.surroundingsOf(reads, task);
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
