import type { EventSearch } from '@countersign/contracts/operations/inspector';
import type { VNode } from 'preact';
import { useContext, useState } from 'preact/hooks';
import { counted, number } from '../format';
import { useWindow } from '../hooks';
import { Failure, Panel } from '../parts/panel';
import { PulseContext } from '../parts/pulse';
import { EventRow } from './event-row';
import { NoEvents } from './no-events';
import { positionOf, TAIL_ROWS, useEventList } from './use-event-list';

const SCROLLED_PX = 300;

interface Props {
  search: EventSearch;
  /** A permalink's event, which comes first and open. */
  at?: number;
  live: boolean;
}

export function EventList({ search, at, live }: Props): VNode {
  const [open, setOpen] = useState<number[]>(at ? [at] : []);
  const scrolled = useWindow('scroll', () => scrollY > SCROLLED_PX);
  const pausedBy = open.length > 0 ? 'a row is open' : scrolled && 'you are scrolled down';
  const { events, cursor, searching, error, overrun, older } = useEventList(search, at, live && !pausedBy);
  const interrupted = useContext(PulseContext).silentSince ?? error;

  const toggle = (position: number): void =>
    setOpen(open.includes(position) ? open.filter((each) => each !== position) : [...open, position]);

  function resume(): void {
    setOpen([]);
    scrollTo(0, 0);
  }

  return (
    <Panel title="Events" aside={`${counted(events.length, 'event')} shown, newest first`}>
      {live && (
        <div class={`callout tail spread ${pausedBy || interrupted ? 'warn' : 'good'}`} role="status">
          {pausedBy
            ? `Paused while ${pausedBy}.`
            : interrupted
              ? 'Interrupted. Trying again…'
              : 'Live: new events appear at the top.'}
          {pausedBy && <button onClick={resume}>Resume</button>}
        </div>
      )}
      {overrun && (
        <p class="callout warn">
          More than {TAIL_ROWS} events arrived at once, so the list starts again with the newest. “Older events” goes on
          from them.
        </p>
      )}
      <ol class="events" aria-busy={searching}>
        {events.map(({ event, claimant }) => (
          <EventRow
            key={event.id}
            event={event}
            claimant={claimant}
            open={open.includes(positionOf(event))}
            toggle={() => toggle(positionOf(event))}
          />
        ))}
      </ol>
      {error && !live && <Failure error={error} retry={older} />}
      {searching && <p class="empty">Searching{cursor && `, with ${number(cursor)} events to go`}…</p>}
      {!searching && !error && events.length === 0 && <NoEvents search={search} />}
      {!searching && cursor !== undefined && (
        <button class="more" onClick={older}>
          Older events
        </button>
      )}
    </Panel>
  );
}
