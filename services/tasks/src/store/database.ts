import { Health } from '@countersign/runtime/health';
import { log } from '@countersign/runtime/log';
import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import pg from 'pg';
import { Settings } from '../settings';

// Positions and counts stay far below 2^53.
pg.types.setTypeParser(pg.types.builtins.INT8, Number);

/** Long enough for any statement of the writer, and short enough to notice a server that went away without a word. */
const WRITER_TIMEOUT_MS = 10_000;
const READER_TIMEOUT_MS = 120_000;

/** Whether the statement was refused for what it holds. Any other failure says that Postgres cannot be used for now. */
export const isRefusal = (error: unknown): error is pg.DatabaseError =>
  error instanceof pg.DatabaseError && /^(22|23|42|54|P0)/.test(error.code ?? '');

export class DatabaseUnavailable extends Error {}

export interface Statement {
  text: string;
  values?: unknown[];
  /** A named statement is planned once for each connection. */
  name?: string;
}

export class Connections {
  readonly pool: pg.Pool;

  constructor(connectionString: string, max: number, timeoutMs: number) {
    this.pool = new pg.Pool({
      connectionString,
      max,
      query_timeout: timeoutMs,
      connectionTimeoutMillis: timeoutMs,
      keepAlive: true,
      // Otherwise the first probe waits for the system's default of two hours.
      keepAliveInitialDelayMillis: WRITER_TIMEOUT_MS,
    });
    this.pool.on('error', (err) => log.warn({ err }, 'an idle Postgres connection broke'));
    // A connection that breaks while in use fails its query, and emits the error as well.
    this.pool.on('connect', (client) => client.on('error', () => {}));
  }

  async query<Row extends pg.QueryResultRow>(statement: Statement): Promise<Row[]> {
    return (await this.send<Row>(statement)).rows;
  }

  /** Two or more statements that are sent as one text, and so share a transaction. Gives the rows of each. */
  async script(texts: string[]): Promise<pg.QueryResultRow[][]> {
    const results = (await this.send({ text: texts.join('; ') })) as unknown as pg.QueryResult[];
    return results.map(({ rows }) => rows);
  }

  /** pg's own `pool.query` closes the connection after any error, so each lost race for the head would cost a login. */
  private async send<Row extends pg.QueryResultRow>(statement: Statement): Promise<pg.QueryResult<Row>> {
    let client: pg.PoolClient | undefined;
    let broken = false;
    try {
      client = await this.pool.connect();
      return await client.query<Row>(statement);
    } catch (cause) {
      broken = !isRefusal(cause);
      throw broken ? new DatabaseUnavailable((cause as Error).message, { cause }) : cause;
    } finally {
      client?.release(broken);
    }
  }
}

@Injectable()
export class Database extends Connections implements OnApplicationShutdown {
  /** The log's writer has a connection to itself, so that no slow query holds up a command. */
  readonly writer: Connections;

  constructor({ env }: Settings, health: Health) {
    super(env.DATABASE_URL, 10, READER_TIMEOUT_MS);
    this.writer = new Connections(env.DATABASE_URL, 1, WRITER_TIMEOUT_MS);
    health.require('postgres', async () => Boolean(await this.writer.query({ text: 'SELECT 1' })));
  }

  async onApplicationShutdown(): Promise<void> {
    await Promise.all([this.pool.end(), this.writer.pool.end()]);
  }
}
