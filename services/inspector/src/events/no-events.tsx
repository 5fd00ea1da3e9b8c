import type { EventSearch } from '@countersign/contracts/operations/inspector';
import type { VNode } from 'preact';
import { useEffect } from 'preact/hooks';
import { call } from '../api';
import { Empty } from '../parts/panel';
import { explainUnknownField } from '../parts/typed-filters';
import { href, routeOf } from '../route';
import { FIELD_NAMES } from './filters';

/** An agent never gives its own verdicts, so `actor:alice type:claim.rejected` can only mean alice as the claimant. */
async function takeActorsAsClaimants({ actor, ...search }: EventSearch, signal: AbortSignal): Promise<void> {
  if (!actor?.length || !search.type?.length || search.claimant?.length) return;
  const { events } = await call('search_events', { ...search, claimant: actor, limit: 1 }, signal);
  if (events.length > 0 && !signal.aborted)
    location.replace(href('/events', { actor: undefined, claimant: actor }, routeOf(location.hash).params));
}

export function NoEvents({ search }: { search: EventSearch }): VNode {
  useEffect(() => {
    const left = new AbortController();
    // If this fails, the search stays as it was typed.
    takeActorsAsClaimants(search, left.signal).catch(() => {});
    return () => left.abort();
  }, []);
  return (
    <Empty title="No events match">
      {explainUnknownField(search.text, FIELD_NAMES)}
      Widen the time range, remove a filter, or <a href="#/events">see every event</a>.
    </Empty>
  );
}
