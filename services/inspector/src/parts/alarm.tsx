import type { VNode } from 'preact';
import { useContext } from 'preact/hooks';
import { counted, localTime, sum } from '../format';
import { PulseContext } from './pulse';

/** The worst that is wrong now. It lies within the header, so that nothing below moves when it comes or goes. */
export function Alarm(): VNode | null {
  const { silentSince, pools } = useContext(PulseContext);
  if (silentSince) {
    return (
      <span class="alarm" role="alert" title="What you see may be out of date.">
        No answer from the server since {localTime(silentSince).slice(11)}
      </span>
    );
  }
  const stalled = pools.data?.pools.filter(({ alive, queued }) => !alive && queued > 0) ?? [];
  const waiting = counted(sum(stalled.map(({ queued }) => queued)), 'claim');
  const text = pools.error
    ? 'The queues cannot be read'
    : stalled.length > 0 && `No worker in ${stalled.map(({ pool }) => pool).join(', ')}: ${waiting} waiting`;
  return text ? (
    <a class="alarm" href="#/" title={text} aria-live="polite">
      {text}
    </a>
  ) : null;
}
