import type { Notice } from '@countersign/contracts/notice';
import type { Task } from '@countersign/contracts/task';
import type { Connections } from './database';
import type { StoredTask } from './projections';

async function readStates(database: Connections, table: string, ids: string[]): Promise<string[]> {
  const text = `SELECT state FROM countersign.${table} WHERE id = ANY($1)`;
  return (await database.query<{ state: string }>({ text, values: [ids] })).map(({ state }) => state);
}

export const readTasks = async (database: Connections, ids: string[]): Promise<StoredTask[]> =>
  (await readStates(database, 'tasks', ids)).map((state) => ({ task: JSON.parse(state) as Task, state }));

export const readNotices = async (database: Connections, ids: string[]): Promise<Notice[]> =>
  (await readStates(database, 'notices', ids)).map((state) => JSON.parse(state) as Notice);
