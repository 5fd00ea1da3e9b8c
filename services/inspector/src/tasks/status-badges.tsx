import { afterVerdict } from '@countersign/contracts/landing';
import type { TaskSummary } from '@countersign/contracts/task';
import type { VNode } from 'preact';
import { Badge } from '../parts/text';

/** A task's status, and beside `verified` what has become of the work. */
export function StatusBadges({ task }: { task: Pick<TaskSummary, 'status' | 'landing' | 'superseded_by'> }): VNode {
  const after = afterVerdict(task);
  return (
    <span class="badges">
      <Badge of={task.status} />
      {after && <Badge of={after} />}
    </span>
  );
}
