import { expect, it } from 'vitest';
import { parseForges } from './parse-forges';

const SECRET = 'a-secret-that-is-long';
const GITEA = {
  name: 'Gitea',
  type: 'gitea',
  url: 'https://git.test',
  token: 'the-token',
  secret: SECRET,
  repositories: { shop: 'acme/shop' },
};

it('fills in the pool, and ignores the case of the name', () => {
  expect(parseForges(JSON.stringify([GITEA]))).toMatchObject([{ name: 'gitea' }]);
});

it('puts a repository in the default project unless it names another', () => {
  const api = { path: 'pay/api', project: 'payments', pool: 'payments' };
  const [forge] = parseForges(JSON.stringify([{ ...GITEA, repositories: { shop: 'acme/shop', api } }]));
  expect(forge?.repositories).toEqual({ shop: { path: 'acme/shop', project: 'default' }, api });
});

it.for([
  [[{ ...GITEA, repositories: { shop: { path: 'acme/shop' } } }], '/0/repositories/shop: must be a path there, or'],
  [`[{"token": "the-token",]`, 'is not JSON'],
  [[], 'must name a forge'],
  [[{ ...GITEA, type: 'gitlab' }], 'whose type is'],
  [[{ ...GITEA, secret: 'the-token' }], '/0/secret: must have at least 16'],
  [[{ ...GITEA, url: 'https://bot:the-token@git.test' }], '/0/url: cannot hold a login'],
  [[{ ...GITEA, 'the-token': 1 }], 'takes only'],
  [[{ ...GITEA, repositories: { shop: 'acme/..' } }], '/0/repositories/shop: must be the owner and the name'],
  [[{ ...GITEA, repositories: { shop: 'acme/shop', again: 'Acme/Shop' } }], 'named twice'],
  [[GITEA, { ...GITEA, repositories: { other: 'acme/other' } }], 'the same name'],
] as const)('says what is wrong with %j, and quotes no secret', ([given, said]) => {
  const parsing = () => parseForges(typeof given === 'string' ? given : JSON.stringify(given));
  expect(parsing).toThrow(said);
  expect(parsing).not.toThrow(/the-token/);
});
