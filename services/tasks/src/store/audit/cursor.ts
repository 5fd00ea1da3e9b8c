import type pg from 'pg';

/** Rows that outlive two collections of young garbage cost a full one. With pages of 1,000 that was a quarter of the time. */
const PAGE = 250;
/** So many pages are on their way while one is used. */
const AHEAD = 2;

let declared = 0;

/** Whole microseconds, which are exact and cost a tenth of what parsing a timestamp does. */
export const microseconds = (column: string): string => `round(date_part('epoch', ${column}) * 1e6)`;

/** The rows of a query, a page at a time. The client must be pipelined and in a transaction, whose end closes the cursor. */
export async function* pagesOf<Row extends unknown[]>(
  client: pg.ClientBase,
  query: string,
  size = PAGE,
): AsyncGenerator<Row[]> {
  const cursor = `cursor_${++declared}`;
  await client.query(`DECLARE ${cursor} NO SCROLL CURSOR FOR ${query}`);
  const fetch = (): Promise<{ rows: Row[] }> => {
    const page = client.query<Row>({ text: `FETCH ${size} FROM ${cursor}`, rowMode: 'array' });
    // A failure is thrown when its page's turn comes, and is of no interest if that never does.
    page.catch(() => {});
    return page;
  };
  const coming = Array.from({ length: AHEAD }, fetch);
  for (;;) {
    const { rows } = await (coming.shift() as ReturnType<typeof fetch>);
    if (rows.length === 0) return;
    coming.push(fetch());
    yield rows;
    // The driver's result has grown old by now. Dead or not, it would keep its rows alive until a full collection.
    rows.length = 0;
  }
}
