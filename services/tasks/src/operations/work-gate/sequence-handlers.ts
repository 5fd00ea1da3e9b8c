import type { Parsed } from '@countersign/contracts/operations';
import type { CompletenessAudit, RunRecord, SequenceReceipt } from '@countersign/contracts/work-gate/sequence';
import { invalid } from '@countersign/domain/decision';
import { gateRunsOf } from '@countersign/work-gate/gate-runs';
import { signReceipt } from '@countersign/work-gate/receipt-signature';
import { auditRuns, sequenceReceipt } from '@countersign/work-gate/sequence-receipt';
import { Injectable } from '@nestjs/common';
import { type Call, Handles } from '../handles';
import { TaskReader } from '../task-reader';
import { ReceiptKey } from './receipt-key';

type Asked = Parsed<'audit_work_gate_completeness'>;

@Injectable()
export class SequenceHandlers {
  constructor(
    private readonly tasks: TaskReader,
    private readonly key: ReceiptKey,
  ) {}

  @Handles('create_work_gate_sequence_receipt')
  async receipt(input: Asked, call: Call): Promise<SequenceReceipt> {
    const receipt = sequenceReceipt(await this.runs(input, call), new Date().toISOString(), input.task_id);
    return receipt.source === 'log' ? signReceipt(receipt, await this.key.get()) : receipt;
  }

  @Handles('audit_work_gate_completeness')
  async audit(input: Asked, call: Call): Promise<CompletenessAudit> {
    return auditRuns(await this.runs(input, call), new Date().toISOString(), input.task_id);
  }

  private async runs({ task_id, records = [] }: Asked, { reads }: Call): Promise<RunRecord[]> {
    if (task_id === undefined) return records;
    if (records.length === 0) return gateRunsOf(await this.tasks.read(reads, task_id));
    invalid('/records', 'a task’s reviews come from the log. Leave records out, and run each review with this task_id');
  }
}
