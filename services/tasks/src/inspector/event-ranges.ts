import type { EventSearch } from '@countersign/contracts/operations/inspector';
import { Conditions } from '../store/conditions';
import type { Connections } from '../store/database';
import { BLOCK_EVENTS, ROLLED_UP } from './event-index';
import { holdsTerm, termsOf, wordsOf } from './search-text';

/** Positions after `after`, up to and including `upTo`. */
export interface Range {
  after: number;
  upTo: number;
}

/** A search goes no further back once it has taken this long, and says where it stopped. */
const BUDGET_MS = 120;
const BLOCKS_AT_ONCE = 5;
const CANDIDATES_AT_ONCE = 50;

const some = (values?: string[]): string[] | undefined => (values?.length ? values : undefined);

/** What both `events` and `event_counts` can be asked. */
export const byTimeTypeAndActor = (search: EventSearch): Conditions =>
  new Conditions()
    .and('time >= ?', search.from)
    .and('time < ?', search.to)
    .and('type = ANY(?)', some(search.type))
    .and('type <> ALL(?)', some(search.not_type))
    .and('actor = ANY(?)', some(search.actor))
    .and('actor <> ALL(?)', some(search.not_actor));

/** `FROM` and `WHERE` for the events in these ranges that match. */
export function matching(search: EventSearch, ranges: Range[]): { sql: string; where: Conditions } {
  const where = byTimeTypeAndActor(search)
    .and('task_id = ANY(?)', some(search.task_id))
    .and(`coalesce(task_id, '') <> ALL(?)`, some(search.not_task_id));
  for (const term of termsOf(search.text)) where.and(...holdsTerm(term));
  const within = ranges.map(({ after, upTo }) => `position > ${after} AND position <= ${upTo}`).join(' OR ');
  return { sql: `FROM countersign.events WHERE (${within}) AND ${where}`, where };
}

/** The newest blocks in a range that can hold a match. Blocks that the index has not reached always can. */
async function candidates(database: Connections, search: EventSearch, { after, upTo }: Range): Promise<Range[]> {
  const where = new Conditions()
    .and('latest >= ?', search.from)
    .and('earliest < ?', search.to)
    .and('types && ?', some(search.type))
    .and('NOT types <@ ?', some(search.not_type))
    .and('actors && ?', some(search.actor))
    .and('NOT actors <@ ?', some(search.not_actor));
  for (const word of wordsOf(termsOf(search.text).join(' ')))
    where.and('(words IS NULL OR strpos(words, ?) > 0)', word);
  const top = Math.ceil(upTo / BLOCK_EVENTS) * BLOCK_EVENTS;
  const text = `SELECT generate_series(${top}, greatest(${ROLLED_UP}, ${after}) + 1, -${BLOCK_EVENTS}) AS last
    UNION ALL (SELECT last FROM countersign.event_blocks WHERE last > ${after} AND last <= ${top} AND ${where}
      ORDER BY last DESC LIMIT ${CANDIDATES_AT_ONCE})
    ORDER BY last DESC LIMIT ${CANDIDATES_AT_ONCE}`;
  const rows = await database.query<{ last: number }>({ text, values: where.values });
  return rows.map(({ last }) => ({ after: Math.max(last - BLOCK_EVENTS, after), upTo: Math.min(last, upTo) }));
}

/**
 * Hands `visit` the parts of the log that can hold a match, newest first, until it answers true or the time is up.
 * Answers with the highest position that is left unread.
 */
export async function walkBack(
  database: Connections,
  search: EventSearch,
  whole: Range,
  visit: (ranges: Range[]) => Promise<boolean>,
): Promise<number | undefined> {
  // A task's events have an index of their own.
  if (some(search.task_id)) return void (await visit([whole]));
  const deadline = performance.now() + BUDGET_MS;
  for (let { upTo } = whole; upTo > whole.after;) {
    const found = await candidates(database, search, { after: whole.after, upTo });
    const more = found.length === CANDIDATES_AT_ONCE;
    while (found.length > 0) {
      const ranges = found.splice(0, BLOCKS_AT_ONCE);
      upTo = ranges.at(-1)?.after ?? 0;
      const enough = (await visit(ranges)) || performance.now() > deadline;
      if (enough && (more || found.length > 0)) return upTo;
    }
    if (!more) break;
  }
  return undefined;
}
