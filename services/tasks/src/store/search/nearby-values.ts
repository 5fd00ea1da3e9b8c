import type { Reads } from '../reads';

/** What a statement must say for the column's index to serve it. */
const INDEXED = { id: 'position > 0', plan: 'true', pool: `pool <> 'default'` };

/** The value itself, if a task has it in this column, or else its neighbours in the index. */
export async function valuesAround(reads: Reads, column: keyof typeof INDEXED, value: string): Promise<string[]> {
  const first = async (comparison: string, order: string): Promise<string[]> => {
    const text = `SELECT ${column} AS value FROM tasks WHERE ${column} ${comparison} $1 AND ${INDEXED[column]} ORDER BY 1 ${order} LIMIT 1`;
    return (await reads.query<{ value: string }>({ text, values: [value] })).map((row) => row.value);
  };
  const next = await first('>=', 'ASC');
  return next.includes(value) ? next : [...next, ...(await first('<', 'DESC'))];
}
