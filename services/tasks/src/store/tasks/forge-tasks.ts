import { FORGE } from '@countersign/contracts/actor';
import { OPEN } from '@countersign/domain/guards';
import type { Reads } from '../reads';

const OPEN_OWN_TASKS = `SELECT id, (state::json -> 'claims' -> -1 -> 'pull_request' ->> 'number')::integer AS number
  FROM tasks WHERE assigner = $1 AND status = ANY($2) AND repository = $3`;

/** The open tasks that the forge service made in a repository, each with the number of its pull request. */
export const readForgeTasks = (reads: Reads, repository: string): Promise<{ id: string; number: number | null }[]> =>
  reads.query({ text: OPEN_OWN_TASKS, values: [FORGE, OPEN, repository] });
