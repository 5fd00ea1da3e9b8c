import type { Reads } from '../reads';
import { CLAIMANT } from './claim-events';
import { matching, type Range, type Resolved, walkBack } from './event-ranges';

interface FoundEvent {
  position: number;
  event: string;
  claimant: string | null;
}

/** Up to `limit` events that match, newest first, and the highest position that is left unread. */
export async function findEvents(
  reads: Reads,
  search: Resolved,
  whole: Range,
  limit: number,
): Promise<{ found: FoundEvent[]; unread?: number }> {
  const found: FoundEvent[] = [];
  const unread = await walkBack(reads, search, whole, async (ranges) => {
    const { sql, values } = matching(search, ranges);
    // `+ 0` keeps the planner from walking the whole log backwards in the hope of an early match.
    const text = `SELECT position, event, ${CLAIMANT} AS claimant FROM (
      SELECT position, type, task_id, actor, event ${sql} ORDER BY position + 0 DESC LIMIT ${limit - found.length}
    ) AS events ORDER BY position + 0 DESC`;
    return found.push(...(await reads.query<FoundEvent>({ text, values }))) >= limit;
  });
  return { found, unread };
}
