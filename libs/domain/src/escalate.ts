import type { Escalation } from '@countersign/contracts/task';
import type { Decision } from './decision';
import { openNotice } from './notices';

/** The notice is part of the same transaction, so no escalation depends on a message arriving. */
export function escalate(decision: Decision, id: string, reason: Escalation['reason'], detail: string): void {
  decision.emit('task.escalated', id, { reason, detail, from: decision.task(id).status });
  openNotice(decision, { kind: 'escalation', task_id: id, detail });
}
