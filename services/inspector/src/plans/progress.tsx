import type { Rollup } from '@countersign/contracts/task';
import type { VNode } from 'preact';
import { number, spaced } from '../format';
import { STATUSES } from '../tasks/statuses';
import { toneOf } from '../tones';

/** The statuses that a plan's tasks have, with what is done first. */
export const countsOf = ({ by_status }: Rollup): [status: string, count: number][] =>
  [...new Set(['verified', ...STATUSES])].flatMap((status) => (by_status[status] ? [[status, by_status[status]]] : []));

export const describeRollup = ({ verified, total }: Rollup): string =>
  `${number(verified)} of ${number(total)} verified`;

export function ProgressBar({ rollup }: { rollup: Rollup }): VNode {
  return (
    <span class="progress" role="img" aria-label={describeRollup(rollup)}>
      {countsOf(rollup).map(([status, count]) => (
        <i class={toneOf(status)} style={{ flexGrow: count }} title={`${number(count)} ${spaced(status)}`} />
      ))}
    </span>
  );
}
