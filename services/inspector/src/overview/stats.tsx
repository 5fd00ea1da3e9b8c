import { caught, percent, saidDone, sumOfClaimants, verdictTime } from '@countersign/contracts/figures';
import type { Output } from '@countersign/contracts/operations';
import type { VNode } from 'preact';
import { useContext } from 'preact/hooks';
import { counted, number, sum } from '../format';
import { useQuery } from '../hooks';
import { PulseContext } from '../parts/pulse';
import { href } from '../route';
import type { TimeRange } from '../time-range';
import type { Tone } from '../tones';
import { rowsOf } from './outcomes';

type Verdicts = Output<'count_verdicts'>;

interface StatProps {
  label: string;
  value?: string | false;
  note?: string;
  tone?: Tone;
  link?: string;
}

function Stat({ label, value, note, tone, link }: StatProps): VNode {
  const content = [
    <span class="muted">{label}</span>,
    <strong>{value || '–'}</strong>,
    <span class="muted">{note}</span>,
  ];
  const style = `panel stat ${tone ?? ''}`;
  return link ? (
    <a class={style} href={link}>
      {content}
    </a>
  ) : (
    <div class={style}>{content}</div>
  );
}

function Chain(): VNode {
  const { data, error } = useQuery('get_audit_status', {}, { refreshSeconds: 5 });
  if (useContext(PulseContext).silentSince)
    return <Stat label="Record" value="Unknown" tone="warn" note="the server does not answer" />;
  if (!data || error) return <Stat label="Record" note={error?.message} />;
  const { sound, fault, missing, anchored, head } = data;
  if (sound === null)
    return <Stat label="Record" value="Unchecked" tone="warn" note="the reconciler does not answer" />;
  const gap = missing && `Signed events ${missing.lost_from} to ${missing.lost_to} are gone.`;
  if (!sound || missing) return <Stat label="Record" value="Broken" tone="bad" note={fault?.detail ?? gap} />;
  return (
    <Stat
      label="Record"
      value="Sound"
      tone="good"
      note={`anchored to ${number(anchored?.position ?? 0)} of ${number(head)}`}
    />
  );
}

function TimeToVerdict({ times: [first, second] = [] }: { times?: Verdicts['time_to_verdict'] }): VNode {
  const others = second ? `; ${second.judge}s ${verdictTime(second.p50)}` : '';
  return (
    <Stat
      label="Median time to verdict"
      value={first && verdictTime(first.p50)}
      note={first && `by ${first.judge}s, p90 ${verdictTime(first.p90)}${others}`}
    />
  );
}

interface Props {
  escalations?: Output<'count_events'>;
  verdicts?: Verdicts;
  range: TimeRange;
}

/** The figures of claims are sums of the agents' rows. */
export function Stats({ escalations, verdicts, range }: Props): VNode {
  const all = verdicts && sumOfClaimants(verdicts.claimants);
  return (
    <div class="stats">
      <Stat
        label="Verified"
        value={all && number(all.claims - all.rejected)}
        note={all && `of ${counted(saidDone(all), 'claim')}`}
        link={rowsOf(range, 'verified')}
      />
      <Stat
        label="False “done”"
        value={all && percent(caught(all), saidDone(all))}
        note={all && `${number(all.rejected)} rejected, ${number(all.refused)} refused`}
        tone={all && caught(all) > 0 ? 'bad' : undefined}
        link={rowsOf(range, 'caught')}
      />
      <Stat
        label="First-pass rate"
        value={all && percent(all.first_verified, all.first_claims)}
        note={all && `${number(all.first_verified)} of ${counted(all.first_claims, 'first claim')}`}
      />
      <TimeToVerdict times={verdicts?.time_to_verdict} />
      <Stat
        label="Escalations"
        value={escalations && number(sum(Object.values(escalations.counts).flat()))}
        note="handed to a manager"
        link={href('/events', { ...range.params, type: 'task.escalated' })}
      />
      <Chain />
    </div>
  );
}
