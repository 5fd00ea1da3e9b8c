import type { WaitingClaim } from '@countersign/contracts/inbox';
import type { VNode } from 'preact';
import { useRef } from 'preact/hooks';
import { useQuery } from '../hooks';
import { Failure } from '../parts/panel';
import { useIsNear } from '../use-is-near';
import { Change } from './change';

function Content({ waiting: { task, claim: number, output } }: { waiting: WaitingClaim }): VNode {
  // The inbox's `output` changes when a run reports, and the task is then read again.
  const { data, error } = useQuery('get_task', { task_id: task.id }, { key: output });
  const claim = data?.claims[number - 1];
  if (data && claim) return <Change task={data} claim={claim} />;
  return error ? <Failure error={error} /> : <p class="muted">Loading the change…</p>;
}

/**
 * The change of a claim in the inbox, read once it comes near the screen. Its frame has one height whatever it holds,
 * so no button moves when it arrives.
 */
export function WaitingChange({ waiting }: { waiting: WaitingClaim }): VNode | null {
  const frame = useRef<HTMLDivElement>(null);
  const isNear = useIsNear(frame);
  if (!waiting.commit) return null;
  return (
    <div ref={frame} class="change-frame" role="group" aria-label={`What claim ${waiting.claim} changes`} tabIndex={0}>
      <div class="stack">{isNear && <Content waiting={waiting} />}</div>
    </div>
  );
}
