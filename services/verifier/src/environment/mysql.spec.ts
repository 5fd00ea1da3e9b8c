import { expect, it } from 'vitest';
import { Declared } from './declared';
import { planMysql } from './mysql';

const plan = (env: Record<string, string>, ...lent: string[]) => planMysql(new Declared(env, lent));

it.each<[string, Parameters<typeof plan>, Record<string, string>, string[], number]>([
  ['nothing', [{}], { root: '' }, ['test'], 3306],
  [
    'the variables of CI’s image',
    [{ MYSQL_ROOT_PASSWORD: 'top', MYSQL_USER: 'shop', MYSQL_PASSWORD: 'pw', MYSQL_DATABASE: 'shop_test' }],
    { root: 'top', shop: 'pw' },
    ['shop_test'],
    3306,
  ],
  ['root’s password alone', [{ MYSQL_ROOT_PASSWORD: 'top' }], { root: 'top' }, ['test'], 3306],
  [
    'a lent file with CRLF',
    [{}, 'DB_USERNAME=root\r\nDB_PASSWORD=pw\r\nDB_DATABASE=a\r\n'],
    { root: 'pw' },
    ['a'],
    3306,
  ],
  ['a URL', [{}, 'URL=mysql+pymysql://app:a%20b@localhost:3307/app'], { root: '', app: 'a b' }, ['app'], 3307],
  [
    'servers elsewhere',
    [{ A: 'mysql://a@db.example.com/a', B: 'postgres://b@localhost/b' }],
    { root: '' },
    ['test'],
    3306,
  ],
])('makes what the tests expect of MySQL from %s', (_, declared, accounts, databases, port) => {
  const made = plan(...declared);
  expect([Object.fromEntries(made.accounts), made.port]).toEqual([accounts, port]);
  expect(made.sql.match(/(?<=EXISTS `).*(?=`)/g)).toEqual(databases);
});

it('keeps names and passwords as text in its statements', () => {
  const { sql } = plan({ MYSQL_USER: "o'x", MYSQL_PASSWORD: "a\\'; b", MYSQL_DATABASE: '店`s' });
  expect(sql).toContain("CREATE USER 'o''x' IDENTIFIED BY 'a\\\\''; b';\n");
  expect(sql).toContain('`店``s`;\n');
});
