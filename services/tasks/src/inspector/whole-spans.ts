import type { EventSearch } from '@countersign/contracts/operations/inspector';
import { invalid } from '@countersign/domain/decision';
import type { Connections } from '../store/database';
import { NOT_ROLLED_UP } from './event-index';
import { type Spans, spansOver } from './spans';

/** Replicas' clocks differ, so the first event need not be the earliest. */
const EARLIEST = `SELECT least((SELECT min(earliest) FROM countersign.event_blocks),
  (SELECT min(time) FROM countersign.events WHERE ${NOT_ROLLED_UP})) AS time`;

const iso = (seconds: number): string => new Date(seconds * 1000).toISOString();

async function earliest(database: Connections): Promise<number> {
  const [row] = await database.query<{ time: Date | null }>({ text: EARLIEST });
  return row?.time?.getTime() ?? Infinity;
}

/** Widens a search's time range to whole spans. One without a start begins with the log. */
export async function inWholeSpans(
  database: Connections,
  asked: EventSearch,
): Promise<{ spans: Spans; search: EventSearch & { from: string } }> {
  const to = asked.to ? Date.parse(asked.to) : Date.now();
  const from = asked.from ? Date.parse(asked.from) : Math.min(to - 1, await earliest(database));
  if (from >= to) invalid('/from', 'must be before `to`, which is now unless it is given');
  if (from < 0) invalid('/from', 'must be in 1970 or later');
  const spans = spansOver(from, to);
  const end = spans.start + spans.count * spans.seconds;
  return {
    spans,
    search: { ...asked, from: iso(spans.start), to: iso(Math.min(end, Date.UTC(9999, 11, 31) / 1000)) },
  };
}
