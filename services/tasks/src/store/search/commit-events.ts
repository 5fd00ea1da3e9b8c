import type { Reads } from '../reads';
import { CLAIM_NUMBER } from './claim-events';

export interface CommitEvent {
  position: number;
  task_id: string;
}

const NAMES_COMMIT = `type IN ('claim.submitted', 'claim.refused') AND strpos(event, '"commit":"') > 0`;
const COMMIT = `(event::json #>> '{data,commit}') COLLATE "C"`;

/** The first part reads the index `events_by_commit`. A refusal that names no commit goes with the claim after it. */
export const COMMIT_EVENTS = `WITH named AS MATERIALIZED (
    SELECT position, task_id, (event::json #>> '{data,claim}')::int AS claim FROM events
    WHERE ${NAMES_COMMIT} AND ${COMMIT} >= $1 AND ${COMMIT} < $1 || 'g'
  )
  SELECT position, task_id FROM named
  UNION SELECT about.position, named.task_id FROM named, LATERAL (
    SELECT position FROM events
    WHERE task_id = named.task_id AND NOT (${NAMES_COMMIT}) AND ${CLAIM_NUMBER} = named.claim OFFSET 0
  ) AS about`;

/** Git's shortest abbreviation has seven digits, and a shorter word could well be English. */
export const looksLikeCommit = (word: string): boolean => /^[\da-f]{7,64}$/i.test(word);

/** The claims of the commits that start with these digits, with their runs, verdicts and refusals. */
export async function eventsOfCommits(reads: Reads, commits: string[]): Promise<CommitEvent[]> {
  const found: CommitEvent[][] = [];
  for (const commit of commits)
    found.push(await reads.query<CommitEvent>({ text: COMMIT_EVENTS, values: [commit.toLowerCase()] }));
  return found.flat();
}
