import { readdirSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import pg from 'pg';

const UNDEFINED_TABLE = '42P01';

/** The build copies the migrations beside the bundle. */
const BUILT = fileURLToPath(new URL('./migrations', import.meta.url));

async function appliedTo(client: pg.Client): Promise<string[]> {
  try {
    const { rows } = await client.query<{ name: string }>('SELECT name FROM countersign.migrations');
    return rows.map(({ name }) => name);
  } catch (error) {
    if ((error as pg.DatabaseError).code === UNDEFINED_TABLE) return [];
    throw error;
  }
}

/** Brings the schema up to date. When it is, nothing is written, so a role that cannot change the schema may call this. */
export async function migrate(databaseUrl: string, dir = BUILT): Promise<void> {
  const client = new pg.Client({ connectionString: databaseUrl, connectionTimeoutMillis: 30_000 });
  // A broken connection also fails the query that is under way, which is where it is reported.
  client.on('error', () => {});
  await client.connect();
  try {
    const known = readdirSync(dir).map((file) => file.replace(/\.sql$/, ''));
    const applied = await appliedTo(client);
    const unknown = applied.find((name) => !known.includes(name));
    if (unknown) throw new Error(`The database has migration ${unknown}, so a newer Countersign wrote it. Upgrade.`);
    if (applied.length === known.length) return;

    const { runner } = await import('node-pg-migrate');
    // Replicas that start together would race to create the schema. The lock ends with the connection.
    await client.query(`SELECT pg_advisory_lock(hashtext('countersign.migrations'))`);
    await runner({
      dbClient: client,
      dir,
      direction: 'up',
      migrationsSchema: 'countersign',
      createMigrationsSchema: true,
      migrationsTable: 'migrations',
      singleTransaction: true,
      noLock: true,
      log: () => {},
    });
  } finally {
    await client.end();
  }
}
