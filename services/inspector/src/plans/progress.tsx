import { describeLandings, LANDING_WORDS, LANDINGS } from '@countersign/contracts/landing';
import type { Rollup } from '@countersign/contracts/task';
import type { VNode } from 'preact';
import { number, spaced } from '../format';
import { STATUSES } from '../tasks/statuses';
import { toneOf } from '../tones';

interface Share {
  label: string;
  count: number;
  classes: string;
  /** What lists these tasks. */
  filter: Record<string, string>;
}

/** The parts of a plan, with what is done first. Verified work that is followed onto a branch goes by its landing. */
export function sharesOf({ by_status, by_landing }: Rollup): Share[] {
  const landings = LANDINGS.map((landing) => ({
    label: LANDING_WORDS[landing],
    count: by_landing?.[landing] ?? 0,
    classes: landing === 'unlanded' ? 'good unlanded' : toneOf(landing),
    filter: { landing },
  }));
  const followed = landings.reduce((sum, { count }) => sum + count, 0);
  const ofStatus = (status: string): Share => ({
    label: spaced(status),
    count: by_status[status] ?? 0,
    classes: toneOf(status),
    filter: { status },
  });
  const verified = ofStatus('verified');
  return [
    followed > 0 ? { ...verified, label: 'verified, not followed', count: verified.count - followed } : verified,
    ...landings,
    ...STATUSES.filter((status) => status !== 'verified').map(ofStatus),
  ].filter(({ count }) => count > 0);
}

export const describeRollup = ({ verified, total, by_landing }: Rollup): string =>
  `${number(verified)} of ${number(total)} verified${by_landing ? `: ${describeLandings(by_landing, number)}` : ''}`;

export function ProgressBar({ rollup }: { rollup: Rollup }): VNode {
  return (
    <span class="progress" role="img" aria-label={describeRollup(rollup)}>
      {sharesOf(rollup).map(({ label, count, classes }) => (
        <i class={classes} style={{ flexGrow: count }} title={`${number(count)} ${label}`} />
      ))}
    </span>
  );
}
