import type { Output } from '@countersign/contracts/operations';
import type { VNode } from 'preact';
import { counted, duration, number, percent, sum } from '../format';
import { useQuery } from '../hooks';
import { countsOf } from '../parts/histogram';
import { href } from '../route';
import type { TimeRange } from '../time-range';
import type { Tone } from '../tones';

export const OUTCOMES = {
  verified: ['claim.verified', 'claim.approved'],
  rejected: ['claim.rejected', 'claim.declined'],
  refused: ['claim.refused'],
  claimed: ['claim.submitted'],
};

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

interface Props {
  counts?: Output<'count_events'>;
  verdicts?: Output<'count_verdicts'>;
  range: TimeRange;
}

export function Stats({ counts, verdicts, range }: Props): VNode {
  const total = (types: string[]): number => (counts ? sum(countsOf(counts, types)) : 0);
  const events = (type: string[]): string => href('/events', { ...range.params, type });
  const [verified, rejected, refused] = [total(OUTCOMES.verified), total(OUTCOMES.rejected), total(OUTCOMES.refused)];
  const [caught, times] = [rejected + refused, verdicts?.seconds_to_verdict];
  return (
    <div class="stats">
      <Stat
        label="Verified"
        value={counts && number(verified)}
        note={counts && `of ${counted(verified + caught, 'settled claim')}`}
        link={events(OUTCOMES.verified)}
      />
      <Stat
        label="False “done”"
        value={verified + caught > 0 && percent(caught / (verified + caught))}
        note={counts && `${number(rejected)} rejected, ${number(refused)} refused`}
        tone={caught > 0 ? 'bad' : undefined}
        link={events([...OUTCOMES.rejected, ...OUTCOMES.refused])}
      />
      <Stat
        label="Median time to verdict"
        value={times && duration(times.p50)}
        note={times && `p90 ${duration(times.p90)}, p99 ${duration(times.p99)}`}
      />
      <Stat
        label="Escalations"
        value={counts && number(total(['task.escalated']))}
        note="handed to a manager"
        link={events(['task.escalated'])}
      />
      <Chain />
    </div>
  );
}
