import type pg from 'pg';

/** At most 64 MiB, when every event is as large as one can be. */
const PAGE = 1000;

/** Whole microseconds, which are exact and cost a tenth of what parsing a timestamp does. */
export const microseconds = (column: string): string => `round(date_part('epoch', ${column}) * 1e6)`;

/** The rows of a query, a page at a time, in the client's transaction. Postgres prepares each page while the last is used. */
export async function* pagesOf<Row extends unknown[]>(client: pg.ClientBase, query: string): AsyncGenerator<Row[]> {
  await client.query(`DECLARE pages NO SCROLL CURSOR FOR ${query}`);
  const fetch = (): Promise<{ rows: Row[] }> =>
    client.query<Row>({ text: `FETCH ${PAGE} FROM pages`, rowMode: 'array' });
  let next = fetch();
  try {
    for (let { rows } = await next; rows.length > 0; { rows } = await next) {
      next = fetch();
      yield rows;
    }
  } finally {
    await next;
    await client.query('CLOSE pages');
  }
}
