import pg from 'pg';
import { expect, it } from 'vitest';
import { createDatabase } from '../support/servers';

it('gives each caller an empty database of its own', async () => {
  const databases = await Promise.all([createDatabase(), createDatabase()]);
  for (const { url, drop } of databases) {
    const client = new pg.Client(url);
    await client.connect();
    await client.query('CREATE TABLE mine ()').finally(() => client.end());
    await drop();
    await expect(new pg.Client(url).connect()).rejects.toThrow('does not exist');
  }
});
