import type { VNode } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { localTime } from '../format';
import { refreshAll } from '../hooks';
import { changeParams, type ParamChanges } from '../route';
import { between, lasting, PRESETS, type TimeRange } from '../time-range';

const HOUR_MS = 3_600_000;

export function TimePicker({ range }: { range: TimeRange }): VNode {
  const menu = useRef<HTMLDivElement>(null);
  const [backwards, setBackwards] = useState(false);
  const { from, to } = range.resolve();
  const end = to ? Date.parse(to) : Date.now();
  const start = from ? Date.parse(from) : end - HOUR_MS;

  function choose(changes: ParamChanges): void {
    menu.current?.hidePopover();
    changeParams({ ...changes, at: undefined });
  }

  function apply(event: SubmitEvent): void {
    event.preventDefault();
    const form = new FormData(event.target as HTMLFormElement);
    const [first, last] = [Date.parse(String(form.get('from'))), Date.parse(String(form.get('to')))];
    setBackwards(first >= last);
    if (first < last) choose(between(first, last));
  }

  function zoomOut(): void {
    const later = Math.max(end, Math.min(Date.now(), end + (end - start) / 2));
    choose(between(Math.max(0, later - 2 * (end - start)), later));
  }

  return (
    <div class="time-picker">
      <button popovertarget="time-menu" class="opens" aria-label={`Time range: ${range.label}`}>
        {range.label}
      </button>
      <button onClick={zoomOut} disabled={!from}>
        Zoom out
      </button>
      <button onClick={refreshAll}>Refresh</button>
      <div id="time-menu" popover="auto" ref={menu}>
        <form onSubmit={apply} key={range.label}>
          {Object.entries({ From: start, To: end }).map(([label, time]) => (
            <label>
              {label}
              <TimeInput name={label.toLowerCase()} time={time} />
            </label>
          ))}
          {backwards && <p role="alert">From must be before To.</p>}
          <button class="primary">Apply</button>
          <small class="muted">{Intl.DateTimeFormat().resolvedOptions().timeZone}</small>
        </form>
        <div class="presets">
          {[...PRESETS, [undefined, 'All time'] as const].map(([key, label]) => (
            <button class="quiet" aria-pressed={label === range.label} onClick={() => choose(lasting(key))}>
              {label}
            </button>
          ))}
        </div>
      </div>
    </div>
  );
}

function TimeInput({ name, time }: { name: string; time: number }): VNode {
  const [initial] = useState(localTime(time).replace(' ', 'T'));
  return <input type="datetime-local" step="1" name={name} defaultValue={initial} min="1970-01-02T00:00" required />;
}
