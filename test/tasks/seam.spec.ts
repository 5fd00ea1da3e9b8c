import { join } from 'node:path';
import { migrate } from '@countersign/tasks/migrate';
import { Connections } from '@countersign/tasks/store/database';
import { CONFINED, UNCONFINED } from '@countersign/tasks/store/confinement';
import { Reads } from '@countersign/tasks/store/reads';
import { beforeAll, expect, it } from 'vitest';
import { createDatabase } from '../support/servers';

const RELATIONS = `SELECT relname AS name, coalesce(reloptions, '{}') AS options,
    EXISTS (SELECT FROM pg_attribute WHERE attrelid = pg_class.oid AND attname = 'project') AS has_project,
    coalesce(pg_get_viewdef(oid), '') AS definition
  FROM pg_class WHERE relnamespace = $1::regnamespace AND relkind IN ('r', 'p', 'v', 'm') ORDER BY 1`;

let database: Connections;

beforeAll(async () => {
  const { url, drop } = await createDatabase();
  await migrate(url, join(import.meta.dirname, '../../services/tasks/migrations'));
  database = new Connections(url, 1, 60_000);
  await database.query({
    text: `INSERT INTO countersign.trials (id, project, pool, read_at)
      SELECT name, name, 'default', now() FROM unnest(ARRAY['default', 'lab', 'shop']) AS name`,
  });
  return () => database.pool.end().finally(drop);
});

const relationsIn = (schema: string) =>
  database.query<{ name: string; options: string[]; has_project: boolean; definition: string }>({
    text: RELATIONS,
    values: [schema],
  });

it('confines each table to the caller’s projects, or says why it need not', async () => {
  const relations = await relationsIn('countersign');
  expect(relations.map(({ name }) => name)).toEqual([...CONFINED, ...Object.keys(UNCONFINED)].sort());
  expect(relations.filter(({ name, has_project }) => CONFINED.includes(name) && !has_project)).toEqual([]);
});

it('holds each of Grafana’s views to its reader’s projects', async () => {
  const views = await relationsIn('countersign_views');
  expect(views).not.toEqual([]);
  for (const view of views)
    expect(view).toMatchObject({
      has_project: true,
      options: ['security_barrier=true'],
      definition: expect.stringContaining('reader.projects'),
    });
});

it.each([
  'SELECT id FROM trials',
  '(SELECT id FROM trials) UNION (SELECT id FROM trials)',
  'WITH own AS (SELECT id FROM trials) SELECT id FROM own',
  'WITH RECURSIVE own AS (SELECT id FROM trials UNION SELECT id FROM own) SELECT id FROM own',
])('gives only the rows in sight for %s', async (text) => {
  const ids = async (sight: Reads['sight']) =>
    (await new Reads(database, sight).query({ text })).map(({ id }) => id).sort();
  expect(await ids('everything')).toEqual(['default', 'lab', 'shop']);
  expect(await ids(['lab', 'shop'])).toEqual(['lab', 'shop']);
  expect(await ids([`shop') OR ('a' = 'a`])).toEqual([]);
  expect(await ids([])).toEqual([]);
});

it.each([
  ['SELECT FROM countersign.tasks', 'without their schema'],
  ['SELECT FROM countersign_views.tasks', 'without their schema'],
  ['SELECT digest FROM artifacts', 'does not exist'],
])('refuses %s', async (text, why) => {
  const reads = new Reads(database, ['lab']);
  await expect(async () => reads.query({ text })).rejects.toThrow(why);
  await expect(reads.snapshot([text])).rejects.toThrow(why);
});
