import type { CloudEvent } from '@countersign/contracts/event';
import type { EventSearch } from '@countersign/contracts/operations/inspector';
import { useEffect, useRef, useState } from 'preact/hooks';
import { call } from '../api';

const PAGE = 100;
const TAIL_MS = 1000;
/** A tail that is left open all day keeps this many rows. */
const TAIL_ROWS = 500;

interface Listed {
  events: CloudEvent[];
  /** Where older events go on. */
  cursor?: number;
  /** Where newer events go on. */
  head?: number;
  searching: boolean;
  error?: Error;
}

export const positionOf = (event: CloudEvent): number => Number(event.sequence);

/** One search's events, growing at the old end on request and at the new end while `following`. */
export function useEventList(
  search: EventSearch,
  start: number | undefined,
  following: boolean,
): Listed & { older: () => void } {
  const [listed, setListed] = useState<Listed>({ events: [], cursor: start, searching: true });
  const mounted = useRef(true);
  const change = (changes: (old: Listed) => Partial<Listed>): void => setListed((old) => ({ ...old, ...changes(old) }));

  /** The server answers early when matches are scarce, so one page may take several calls. */
  async function older(): Promise<void> {
    change(() => ({ searching: true, error: undefined }));
    let [cursor, limit] = [listed.cursor, PAGE];
    try {
      do {
        const page = await call('search_events', { ...search, cursor, limit });
        [cursor, limit] = [page.next_cursor, limit - page.events.length];
        change(({ events, head = page.head }) => ({
          events: [...events, ...page.events],
          cursor: page.next_cursor,
          head,
        }));
      } while (cursor !== undefined && limit > 0 && mounted.current);
    } catch (error) {
      change(() => ({ error: error as Error }));
    }
    change(() => ({ searching: false }));
  }

  useEffect(() => {
    void older();
    return () => void (mounted.current = false);
  }, []);

  useEffect(() => {
    if (!following || listed.searching) return;
    const stopped = new AbortController();
    const timer = setTimeout(async () => {
      const next = await call('search_events', { ...search, after: listed.head, limit: PAGE }, stopped.signal).then(
        ({ events: newer, next_cursor, head }) => {
          // After a burst of more than a page, the rows in view no longer join up with the new ones.
          if (next_cursor !== undefined) return { events: newer, cursor: next_cursor, head };
          const events = [...newer, ...listed.events];
          const dropped = newer.length > 0 ? events.splice(TAIL_ROWS)[0] : undefined;
          return { events, cursor: dropped ? positionOf(dropped) : listed.cursor, head };
        },
        (error: Error) => ({ error }),
      );
      if (!stopped.signal.aborted) change(() => ({ error: undefined, ...next }));
    }, TAIL_MS);
    return () => {
      stopped.abort();
      clearTimeout(timer);
    };
  }, [following, listed]);

  return { ...listed, older };
}
