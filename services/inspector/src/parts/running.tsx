import { describeProgress } from '@countersign/client/describe-progress';
import type { VNode } from 'preact';
import { useContext } from 'preact/hooks';
import { PulseContext } from './pulse';
import { Words } from './text';

/** The step that a task's claim is at and its time so far, once its worker has said so. */
export function Running({ task_id }: { task_id: string }): VNode | null {
  const run = useContext(PulseContext).pools.data?.runs.find((each) => each.task_id === task_id);
  return run ? (
    <span class="running">
      <Words text={describeProgress(run.progress)} />
    </span>
  ) : null;
}
