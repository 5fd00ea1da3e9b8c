import { expect, it } from 'vitest';
import { Declared } from './declared';
import { planPostgres } from './postgres';

const plan = (env: Record<string, string>, ...lent: string[]) => {
  const { sql, port, offers } = planPostgres(new Declared(env, lent));
  return {
    made: sql
      .replace(/CREATE | SUPERUSER LOGIN/g, '')
      .trim()
      .split('\n'),
    port,
    url: offers.DATABASE_URL,
  };
};

it.each<[string, Parameters<typeof plan>, string, string[]]>([
  ['nothing', [{}], 'postgresql://postgres:postgres@localhost:5432/test', ['DATABASE "test"']],
  [
    'the variables of CI’s image',
    [{ POSTGRES_USER: 'shop', POSTGRES_PASSWORD: 'a b', POSTGRES_DB: 'shop_test' }],
    'postgresql://shop:a%20b@localhost:5432/shop_test',
    ['ROLE "shop"', 'DATABASE "shop_test"', 'DATABASE "shop"'],
  ],
  [
    'a lent file with CRLF',
    [{}, 'export DATABASE_URL="postgresql+asyncpg://app:pw@127.0.0.1:5433/app?x=1"\r\nDB_NAME=other # why\r\n'],
    'postgresql+asyncpg://app:pw@127.0.0.1:5433/app?x=1',
    ['ROLE "app"', 'DATABASE "app"', 'DATABASE "other"'],
  ],
  [
    'servers elsewhere',
    [{}, 'DATABASE_URL=postgres://a:b@localhost.example.com/live\nOTHER=mysql://c@localhost/d\n'],
    'postgresql://postgres:postgres@localhost:5432/test',
    ['DATABASE "test"'],
  ],
  [
    'names that need quotes',
    [
      {
        TEST_URL: 'postgres://%E5%BA%97@localhost/a%22;b',
        PGDATABASE: 'x-y',
        DB_USER: 'two\nlines',
        PGUSER: 'postgres',
      },
    ],
    'postgresql://postgres:postgres@localhost:5432/x-y',
    ['ROLE "店"', 'DATABASE "x-y"', 'DATABASE "a"";b"'],
  ],
])('makes what the tests expect of Postgres from %s', (_, declared, url, made) => {
  expect(plan(...declared)).toEqual({ url, made, port: Number(/:(\d+)\//.exec(url)![1]) });
});

it('keeps the usual port while anything names it', () => {
  expect(plan({ A: 'postgres://localhost:5433/a' }, 'B=postgres://localhost/b').port).toBe(5432);
});
