import { limits } from '@countersign/contracts/limits';
import type { LogPage } from '@countersign/contracts/record';
import type { Reads } from '../reads';

/** A page may pass this by one event and double when it is escaped, and still fits a NATS message. */
const PAGE_BYTES = limits.natsMessageBytes / 2 - 2 * limits.eventBytes;

/** One row for the whole page, so that this service does nothing for each event. */
const PAGE = `SELECT coalesce(string_agg(event, E'\\n' ORDER BY position), '') AS text,
    (array_agg(hash ORDER BY position DESC))[1] AS last_hash,
    (SELECT head FROM log_marks) AS head
  FROM (
    SELECT position, hash, event, sum(octet_length(event)) OVER (ORDER BY position) - octet_length(event) AS before
    FROM events WHERE position > $1 ORDER BY position LIMIT $2
  ) AS page WHERE before < ${PAGE_BYTES}`;

export async function readLogPage(reads: Reads, after: number, limit: number): Promise<LogPage> {
  const [page] = await reads.query<LogPage>({ text: PAGE, values: [after, limit] });
  return { ...(page as LogPage), last_hash: page?.last_hash ?? undefined };
}
