import type { CloudEvent } from '@countersign/contracts/event';
import type { Output } from '@countersign/contracts/operations';
import type { EventSearch } from '@countersign/contracts/operations/inspector';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { call } from '../api';

const PAGE = 100;
const TAIL_MS = 1000;
/** A tail that is left open all day keeps this many rows. */
export const TAIL_ROWS = 500;

export interface Listed {
  event: CloudEvent;
  /** Whose claim it is about. */
  claimant?: string;
}

interface List {
  events: Listed[];
  /** Where older events go on. */
  cursor?: number;
  /** Where newer events go on. */
  head?: number;
  searching: boolean;
  /** More arrived than the tail keeps, so the rows from before were dropped. */
  overrun?: boolean;
  error?: Error;
}

export const positionOf = (event: CloudEvent): number => Number(event.sequence);

const listedIn = ({ events, claimants }: Output<'search_events'>): Listed[] =>
  events.map((event) => ({ event, claimant: claimants[positionOf(event)] }));

/** The list with all that has arrived since, in as many calls as that takes. */
async function caughtUp(search: EventSearch, list: List, signal: AbortSignal): Promise<Partial<List>> {
  const newer: Listed[] = [];
  let [head, cursor]: (number | undefined)[] = [];
  do {
    const limit = TAIL_ROWS - newer.length;
    const page: Output<'search_events'> = await call(
      'search_events',
      { ...search, after: list.head, cursor, limit },
      signal,
    );
    newer.push(...listedIn(page));
    [head, cursor] = [head ?? page.head, page.next_cursor];
  } while (cursor !== undefined && newer.length < TAIL_ROWS);
  if (cursor !== undefined) return { events: newer, cursor, head, overrun: true };
  const events = [...newer, ...list.events];
  const dropped = newer.length > 0 ? events.splice(TAIL_ROWS)[0] : undefined;
  return { events, cursor: dropped ? positionOf(dropped.event) : list.cursor, head };
}

/** One search's events, growing at the old end on request and at the new end while `following`. */
export function useEventList(
  search: EventSearch,
  start: number | undefined,
  following: boolean,
): List & { older: () => void } {
  const [listed, setListed] = useState<List>({ events: [], cursor: start, searching: true });
  const mounted = useRef(true);
  const change = (changes: (old: List) => Partial<List>): void => setListed((old) => ({ ...old, ...changes(old) }));

  /** The server answers early when matches are scarce, so one page may take several calls. */
  async function older(): Promise<void> {
    change(() => ({ searching: true, error: undefined }));
    let [cursor, limit] = [listed.cursor, PAGE];
    try {
      do {
        const page = await call('search_events', { ...search, cursor, limit });
        [cursor, limit] = [page.next_cursor, limit - page.events.length];
        change(({ events, head = page.head }) => ({
          events: [...events, ...listedIn(page)],
          cursor: page.next_cursor,
          head,
        }));
      } while (cursor !== undefined && limit > 0 && mounted.current);
    } catch (error) {
      change(() => ({ error: error as Error }));
    }
    change(() => ({ searching: false }));
  }

  useLayoutEffect(() => {
    void older();
    return () => void (mounted.current = false);
  }, []);

  useEffect(() => {
    if (!following || listed.searching) return;
    const stopped = new AbortController();
    const timer = setTimeout(async () => {
      const next = await caughtUp(search, listed, stopped.signal).catch((error: Error) => ({ error }));
      if (!stopped.signal.aborted) change(() => ({ error: undefined, ...next }));
    }, TAIL_MS);
    return () => {
      stopped.abort();
      clearTimeout(timer);
    };
  }, [following, listed]);

  return { ...listed, older };
}
