import type { Notice } from '@countersign/contracts/notice';
import { DEFAULT_PROJECT } from '@countersign/contracts/project';
import type { Task } from '@countersign/contracts/task';
import type { Connections } from './database';
import type { StoredTask } from './projections';

/** A state that was stored before there were projects names none. */
export function stateFrom<State extends Task | Notice>(text: string): State {
  const state = JSON.parse(text) as State;
  state.project ??= DEFAULT_PROJECT;
  return state;
}

async function readStates(database: Connections, table: string, ids: string[]): Promise<string[]> {
  const text = `SELECT state FROM countersign.${table} WHERE id = ANY($1)`;
  return (await database.query<{ state: string }>({ text, values: [ids] })).map(({ state }) => state);
}

export const readTasks = async (database: Connections, ids: string[]): Promise<StoredTask[]> =>
  (await readStates(database, 'tasks', ids)).map((state) => ({ task: stateFrom<Task>(state), state }));

/** The ids of these tasks and of all that they wait on, however far down. */
export async function readWaitedOn(database: Connections, ids: string[]): Promise<string[]> {
  const text = `WITH RECURSIVE reached(id) AS (SELECT unnest($1::text[]) COLLATE "C" UNION
    SELECT json_array_elements_text((SELECT state::json -> 'waiting_on' FROM countersign.tasks WHERE id = reached.id)) FROM reached
  ) SELECT id FROM reached`;
  return (await database.query<{ id: string }>({ text, values: [ids] })).map(({ id }) => id);
}

export const readNotices = async (database: Connections, ids: string[]): Promise<Notice[]> =>
  (await readStates(database, 'notices', ids)).map((state) => stateFrom<Notice>(state));
