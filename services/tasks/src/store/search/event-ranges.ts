import type { EventSearch } from '@countersign/contracts/operations/inspector';
import { Conditions } from '../conditions';
import type { Reads } from '../reads';
import { BLOCK_EVENTS, blockOf, BUDGET_MS, ROLLED_UP } from './blocks';
import { CLAIMANT, reportedEvents } from './claim-events';
import { holdsTerm, lowered, SEARCHED, wordsOf } from './search-text';

/** A word that is a commit or an actor's name also finds the events about those claims, which do not spell it out. */
export interface Term {
  text: string;
  positions?: number[];
  claimants?: string[];
}

/** A search with its commits looked up, and without its empty lists. */
export type Resolved = Omit<EventSearch, 'text' | 'commit' | 'not_commit'> & {
  terms: Term[];
  position?: number[];
  not_position?: number[];
};

/** Positions after `after`, up to and including `upTo`. */
export interface Range {
  after: number;
  upTo: number;
  /** No other position in it can match. */
  only?: number[];
}

/** A block, with the number of events that the caller may see in it. */
type Candidate = Range & { size: number };

const EVENTS_AT_ONCE = 5 * BLOCK_EVENTS;
const CANDIDATES_AT_ONCE = 50;

/** What both `events` and `event_counts` can be asked. */
export const byTypeAndActor = (search: Resolved): Conditions =>
  new Conditions()
    .and('type = ANY(?)', search.type)
    .and('type <> ALL(?)', search.not_type)
    .and('actor = ANY(?)', search.actor)
    .and('actor <> ALL(?)', search.not_actor);

const within = ({ after, upTo, only }: Range): string =>
  `position > ${after} AND position <= ${upTo}${only ? ` AND position = ANY('{${only.join()}}')` : ''}`;

/** `FROM` and `WHERE` for the events in these ranges that match, under the name `events`. */
export function matching(search: Resolved, ranges: Range[]): { sql: string; values: unknown[] } {
  const where = byTypeAndActor(search)
    .require(`(${ranges.map(within).join(' OR ')})`)
    .and('position = ANY(?)', search.position)
    .and('position <> ALL(?)', search.not_position)
    .and('task_id = ANY(?)', search.task_id)
    .and(`coalesce(task_id, '') <> ALL(?)`, search.not_task_id)
    .and(`${CLAIMANT} = ANY(?)`, search.claimant)
    .and(`coalesce(${CLAIMANT}, '') <> ALL(?)`, search.not_claimant);
  for (const { text, positions, claimants } of search.terms) {
    const ways = [
      holdsTerm(where, lowered(SEARCHED), text),
      positions && `position = ANY(${where.parameter(positions)})`,
      claimants && `${CLAIMANT} = ANY(${where.parameter(claimants)})`,
    ];
    where.require(`(${ways.filter(Boolean).join(' OR ')})`);
  }
  const events = search.reported ? reportedEvents(`${where}`) : `SELECT * FROM events WHERE ${where}`;
  const [from, to] = [where.parameter(search.from ?? '-infinity'), where.parameter(search.to ?? 'infinity')];
  return { sql: `FROM (${events}) AS events WHERE time >= ${from} AND time < ${to}`, values: where.values };
}

/** The newest blocks in a range that can hold a match. Blocks that the index has not reached always can. */
async function candidates(reads: Reads, search: Resolved, { after, upTo }: Range): Promise<Candidate[]> {
  const where = new Conditions()
    .and('latest >= ?', search.from)
    .and(search.reported ? `coalesce(claimed_from, '-infinity') < ?` : 'earliest < ?', search.to)
    .and('types && ?', search.type)
    .and('NOT types <@ ?', search.not_type)
    .and('actors && ?', search.actor)
    .and('NOT actors <@ ?', search.not_actor);
  const hasClaimant = (names: string[]): string => `coalesce(claimants ?| ${where.parameter(names)}, true)`;
  if (search.claimant) where.require(hasClaimant(search.claimant));
  for (const { text, positions, claimants } of search.terms) {
    const words = wordsOf(text).map((word) => `strpos(words, ${where.parameter(word)}) > 0`);
    const ways = [
      positions && `last = ANY(${where.parameter([...new Set(positions.map(blockOf))])})`,
      claimants && hasClaimant(claimants),
      'words IS NULL',
      words.join(' AND ') || 'true',
    ];
    where.require(`(${ways.filter(Boolean).join(' OR ')})`);
  }
  const ofClaimants = `(SELECT jsonb_agg(position) FROM unnest(${where.parameter(search.claimant ?? [])}::text[]) AS name,
    jsonb_array_elements(claimants -> name) AS position)`;
  const top = blockOf(upTo);
  const text = `SELECT generate_series(${top}, greatest(${ROLLED_UP}, ${after}) + 1, -${BLOCK_EVENTS}) AS last,
      ${BLOCK_EVENTS} AS size, '[null]'::jsonb AS positions
    UNION ALL SELECT last, (SELECT sum(size) FROM event_blocks WHERE last = found.last), positions FROM (
      SELECT last, jsonb_agg(${ofClaimants}) AS positions FROM event_blocks WHERE last > ${after} AND last <= ${top} AND ${where}
      GROUP BY last ORDER BY last DESC LIMIT ${CANDIDATES_AT_ONCE}) AS found
    ORDER BY last DESC LIMIT ${CANDIDATES_AT_ONCE}`;
  type Row = { last: number; size: number; positions: (number[] | null)[] };
  return (await reads.query<Row>({ text, values: where.values })).map(({ last, size, positions }) => ({
    after: Math.max(last - BLOCK_EVENTS, after),
    upTo: Math.min(last, upTo),
    size,
    // There is a list for each project, or none where any of its events can match.
    only: positions.every((list) => list !== null) ? positions.flat() : undefined,
  }));
}

/** How many blocks to read at once. A small project has few events in each, and gets through more of them. */
function stepOver(blocks: Candidate[]): number {
  let events = 0;
  return blocks.findIndex(({ size }) => (events += size) >= EVENTS_AT_ONCE) + 1 || blocks.length;
}

/**
 * Hands `visit` the parts of the log that can hold a match, newest first, until it answers true or the time is up.
 * Answers with the highest position that is left unread.
 */
export async function walkBack(
  reads: Reads,
  search: Resolved,
  whole: Range,
  visit: (ranges: Range[]) => Promise<boolean>,
): Promise<number | undefined> {
  // A task's events and a commit's have an index of their own.
  if (search.task_id ?? search.position) return void (await visit([whole]));
  const deadline = performance.now() + BUDGET_MS;
  for (let { upTo } = whole; upTo > whole.after;) {
    const found = await candidates(reads, search, { after: whole.after, upTo });
    const more = found.length === CANDIDATES_AT_ONCE;
    while (found.length > 0) {
      const ranges = found.splice(0, stepOver(found));
      upTo = ranges.at(-1)?.after ?? 0;
      const enough = (await visit(ranges)) || performance.now() > deadline;
      if (enough && (more || found.length > 0)) return upTo;
    }
    if (!more) break;
  }
  return undefined;
}
