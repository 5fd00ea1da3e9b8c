import type { EventSearch } from '@countersign/contracts/operations/inspector';
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { counted, number } from '../format';
import { useWindow } from '../hooks';
import { Empty, Failure, Panel } from '../parts/panel';
import { EventRow } from './event-row';
import { positionOf, useEventList } from './use-event-list';

const SCROLLED_PX = 300;

interface Props {
  search: EventSearch;
  /** A permalink's event, which comes first and open. */
  at?: number;
  live: boolean;
}

export function EventList({ search: initial, at, live }: Props): VNode {
  // "The last hour" stays the same hour while its pages are read.
  const [search] = useState(initial);
  const [open, setOpen] = useState<number[]>(at ? [at] : []);
  const scrolled = useWindow('scroll', () => scrollY > SCROLLED_PX);
  const pausedBy = open.length > 0 ? 'a row is open' : scrolled && 'you are scrolled down';
  const { events, cursor, searching, error, older } = useEventList(search, at, live && !pausedBy);

  const toggle = (position: number): void =>
    setOpen(open.includes(position) ? open.filter((each) => each !== position) : [...open, position]);

  function resume(): void {
    setOpen([]);
    scrollTo(0, 0);
  }

  return (
    <Panel title="Events" aside={`${counted(events.length, 'event')} shown, newest first`}>
      {live && (
        <div class={`callout tail spread ${pausedBy || error ? 'warn' : 'good'}`} role="status">
          {pausedBy
            ? `Paused while ${pausedBy}.`
            : error
              ? 'Interrupted. Trying again…'
              : 'Live: new events appear at the top.'}
          {pausedBy && <button onClick={resume}>Resume</button>}
        </div>
      )}
      <ol class="events">
        {events.map((event) => (
          <EventRow
            key={event.id}
            event={event}
            open={open.includes(positionOf(event))}
            toggle={() => toggle(positionOf(event))}
          />
        ))}
      </ol>
      {error && !live && <Failure error={error} retry={older} />}
      {searching && <p class="empty">Searching{cursor && `, with ${number(cursor)} events to go`}…</p>}
      {!searching && !error && events.length === 0 && (
        <Empty title="No events match">
          Widen the time range, remove a filter, or <a href="#/events">see every event</a>.
        </Empty>
      )}
      {!searching && cursor !== undefined && (
        <button class="more" onClick={older}>
          Older events
        </button>
      )}
    </Panel>
  );
}
