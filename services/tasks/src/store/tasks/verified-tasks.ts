import type { Task } from '@countersign/contracts/task';
import type { Reads } from '../reads';
import { stateFrom } from '../states';

/** Each path is that of an index. */
const verifiedBy = (path: string): string => `SELECT state FROM tasks
  WHERE status = 'verified' AND repository = $1 AND state::json -> 'claims' -> -1 ${path} = $2
  ORDER BY position DESC LIMIT 100`;
const BY = { tree: verifiedBy(`-> 'result' ->> 'tree'`), commit: verifiedBy(`->> 'commit'`) };

/** The verified tasks that judged a tree, or whose claim was of a commit, newest first. */
export async function readVerified(reads: Reads, repository: string, by: keyof typeof BY, id: string): Promise<Task[]> {
  const rows = await reads.query<{ state: string }>({ text: BY[by], values: [repository, id] });
  return rows.map(({ state }) => stateFrom<Task>(state));
}
