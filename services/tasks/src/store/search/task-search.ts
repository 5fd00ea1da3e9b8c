import type { Parsed } from '@countersign/contracts/operations';
import { Conditions } from '../conditions';
import type { Reads } from '../reads';
import { listTasksStatement, statusesOf, taskConditions } from '../tasks/list-tasks';
import { BLOCK_EVENTS, blockOf, BUDGET_MS, IN_BLOCK, IN_OWN_BLOCK, ROLLED_UP } from './blocks';
import { eventsOfCommits, looksLikeCommit } from './commit-events';
import { holdsTerm, termsOf, titleLine, titlesOf } from './search-text';
import { mayHoldAll } from './title-signature';

type Filter = Parsed<'list_tasks'>;

/** A word that is a commit also finds the tasks that it was claimed for. */
interface Term {
  text: string;
  claimedFor: string[];
}

export interface FoundTasks {
  rows: { state: string }[];
  /** There was no time to look at the tasks before this position. */
  stoppedAt?: number;
}

const NEWEST_TASKS = 1000;
const FIRST_BLOCKS = 20;
const QUICK_STEP_MS = 15;

const tasksOfCommit = async (reads: Reads, commit: string): Promise<string[]> => [
  ...new Set((await eventsOfCommits(reads, [commit])).map(({ task_id }) => task_id)),
];

/** The ids of the tasks in these blocks whose titles hold every term. A block that is not indexed is read from the log. */
async function titled(reads: Reads, terms: Term[], after: number, upTo: number): Promise<string[]> {
  const where = new Conditions();
  const holdsAll = (text: string): string => terms.map((term) => holdsTerm(where, text, term.text)).join(' AND ');
  const text = `SELECT split_part(line, ' ', 1) AS id FROM (
      SELECT coalesce(titles, ${titlesOf(IN_OWN_BLOCK)}) AS titles FROM event_blocks AS block
      WHERE last > ${after} AND last <= ${upTo} AND ${mayHoldAll(terms.map((term) => term.text))}
      UNION ALL SELECT ${titlesOf(IN_BLOCK)}
      FROM generate_series(${after + BLOCK_EVENTS}::bigint, ${upTo}, ${BLOCK_EVENTS}) AS last WHERE last > ${ROLLED_UP} OFFSET 0
    ) AS blocks, string_to_table(titles, E'\\n') AS line WHERE ${holdsAll('titles')} AND ${holdsAll('line')}`;
  return (await reads.query<{ id: string }>({ text, values: where.values })).map(({ id }) => id);
}

/** Those of some tasks that match, newest first. */
function matchingAmong(
  reads: Reads,
  ids: string[],
  filter: Filter,
  terms: Term[],
  limit: number,
  from = 0,
): Promise<FoundTasks['rows']> {
  const where = taskConditions(filter).and('status = ANY(?)', statusesOf(filter)).and('position >= ?', from);
  const line = titleLine('id', `state::json ->> 'title'`);
  for (const { text, claimedFor } of terms)
    where.require(`(id = ANY(${where.parameter(claimedFor)}) OR ${holdsTerm(where, line, text)})`);
  // Each `OFFSET 0` keeps the planner to this order, in which titles are read only until the page is full.
  const text = `SELECT state FROM (
      SELECT tasks.* FROM unnest(${where.parameter([...new Set(ids)])}::text[]) AS wanted(id),
        LATERAL (SELECT * FROM tasks WHERE id = wanted.id OFFSET 0) AS tasks ORDER BY position DESC OFFSET 0
    ) AS tasks WHERE ${where} ORDER BY position DESC LIMIT ${limit}`;
  return reads.query({ text, values: where.values });
}

/**
 * The newest tasks that the other filters leave are read first, which settles a narrow filter or a common word.
 * The older ones are found in the blocks' titles, in steps that grow for as long as they are quick.
 */
async function walkTitles(reads: Reads, filter: Filter, terms: Term[], limit: number): Promise<FoundTasks> {
  const deadline = performance.now() + BUDGET_MS;
  const newest = await reads.query<{ id: string; position: number }>(listTasksStatement(filter, NEWEST_TASKS, 'id'));
  const ids = newest.map(({ id }) => id);
  const rows = await matchingAmong(reads, ids, filter, terms, limit);
  const claimedFor = terms.flatMap((term) => term.claimedFor);
  let cursor = newest[NEWEST_TASKS - 1]?.position ?? 0;
  for (let blocks = FIRST_BLOCKS; cursor > 1 && rows.length < limit;) {
    const [start, upTo] = [performance.now(), blockOf(cursor - 1)];
    const after = Math.max(0, upTo - blocks * BLOCK_EVENTS);
    const found = [...claimedFor, ...(await titled(reads, terms, after, upTo))];
    if (found.length > 0)
      rows.push(...(await matchingAmong(reads, found, { ...filter, cursor }, terms, limit - rows.length, after + 1)));
    cursor = after + 1;
    if (performance.now() > deadline) break;
    if (performance.now() - start < QUICK_STEP_MS) blocks *= 2;
  }
  return { rows, stoppedAt: cursor > 1 ? cursor : undefined };
}

/** Up to `limit` tasks, newest first. With `among`, only those with these ids. */
export async function findTasks(reads: Reads, filter: Filter, limit: number, among?: string[]): Promise<FoundTasks> {
  const terms: Term[] = [];
  for (const text of termsOf(filter.text))
    terms.push({ text, claimedFor: looksLikeCommit(text) ? await tasksOfCommit(reads, text) : [] });
  const ids =
    filter.commit === undefined
      ? among
      : (await tasksOfCommit(reads, filter.commit)).filter((id) => among?.includes(id) ?? true);
  if (ids) return { rows: await matchingAmong(reads, ids, filter, terms, limit) };
  if (terms.length > 0) return walkTitles(reads, filter, terms, limit);
  return { rows: await reads.query(listTasksStatement(filter, limit)) };
}
