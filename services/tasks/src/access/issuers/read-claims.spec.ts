import { Name } from '@countersign/contracts/scalars';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { parseIssuers } from './issuer-settings';
import { lacksAClaim, matches, readClaims, readShutOut } from './read-claims';

const ISSUER = {
  name: 'corp',
  url: 'https://login.test',
  audience: 'countersign',
  grants: [
    { when: { groups: ['staff', 'guests'] }, roles: ['viewer'] },
    { when: { groups: 'pay-*', '/realm/level': 2 }, roles: ['viewer'], projects: { payments: ['assigner'] } },
    { when: { email: '*@acme.test' }, projects: { payments: ['worker'] } },
  ],
};
const settings = (change: object = {}) => parseIssuers(JSON.stringify([{ ...ISSUER, ...change }]))[0]!;
const read = (claims: object, change?: object) => readClaims(settings(change), { sub: '7', iat: 0, ...claims });

it.each([
  [{}, [], {}],
  [{ groups: 'guests' }, ['viewer'], {}],
  [{ groups: ['pay-eu'] }, [], {}],
  [
    { groups: ['x', 'pay-eu'], realm: { level: 2 }, email: 'd@acme.test' },
    ['viewer'],
    { payments: ['assigner', 'worker'] },
  ],
  [{ email: 'd@acme.test', email_verified: false }, [], {}],
  [{ email: 'd@acme.test.example' }, [], {}],
  [{ groups: [['staff'], { staff: true }, null] }, [], {}],
])('gives %j the roles %j and %j', (claims, roles, projects) =>
  expect(read(claims).grants).toEqual({ roles, projects }),
);

it('names an actor under its issuer, and knows the account by its subject alone', () => {
  const pod = { 'kubernetes.io': { namespace: 'agents' }, sub: 'system:serviceaccount:agents:a b' };
  expect(read(pod).name).toBe('corp/system/serviceaccount/agents/a-b');
  expect(read(pod, { actor: 'in-{/kubernetes.io/namespace}' })).toMatchObject({
    name: 'corp/in-agents',
    account: read(pod).account,
  });
  expect(read(pod, { url: 'https://other.test' }).account).not.toBe(read(pod).account);
});

it('makes a valid name of any subject', () => {
  const issuer = settings();
  const subjects = fc.string({ unit: 'binary', minLength: 1, maxLength: 30 });
  fc.assert(
    fc.property(subjects, (sub) => Name.safeParse(readClaims(issuer, { sub, iat: 0 }).name).success),
    { seed: 1 },
  );
});

it.each([
  [{ owner: 'other' }, { require: { owner: 'acme' } }, 'its claim owner is missing, or not as required'],
  [{ email: 'a@b', email_verified: 'false' }, { actor: '{email}' }, 'no single, verified claim email'],
  [{ sub: '' }, {}, 'no single, verified claim sub'],
])('refuses %j under %j', (claims, change, why) => expect(() => read(claims, change)).toThrow(why));

it('reads a token that fails `require` as its account without a role', () => {
  const issuer = settings({ require: { groups: 'staff' } });
  const shutOut = (claims: object) => readShutOut(issuer, { sub: '7', iat: 1.5, ...claims });
  const { account, issued_at } = read({ iat: 1 });
  expect(shutOut({ groups: 'guests' })).toEqual({
    issuer: 'corp',
    account,
    issued_at,
    name: '',
    grants: { roles: [] },
  });
  expect([shutOut({ groups: 'staff' }), shutOut({ sub: '' })]).toEqual([undefined, undefined]);
});

it('knows when the settings read a claim that is missing', () => {
  const claims = { sub: '7', groups: ['a'], realm: { level: 1 } };
  expect(lacksAClaim(settings(), claims)).toBe(true);
  expect(lacksAClaim(settings(), { ...claims, email: 'a@b' })).toBe(false);
});

it('matches as an anchored expression would', () => {
  const over = (...letters: string[]) => fc.string({ unit: fc.constantFrom(...letters), maxLength: 6 });
  const agrees = (pattern: string, value: string) =>
    matches(pattern, value) === new RegExp(`^${pattern.replaceAll('*', '.*')}$`).test(value);
  fc.assert(fc.property(over('a', 'b', '*'), over('a', 'b'), agrees), { seed: 1, numRuns: 1000 });
});

it.each([
  [{ grants: [{ roles: ['viewer'] }] }, 'would give roles to everyone'],
  [{ url: 'http://login.test' }, '0/url: must be an https URL'],
  [{ jwks_uri: 'http://127.0.0.1.test/keys' }, '0/jwks_uri: must be an https URL'],
  [{ audience: undefined }, 'must have a client_id'],
  [{ actor: 'robot' }, 'must hold a claim in braces'],
  [{ grants: [{ groups: 'staff', roles: ['admin'] }] }, 'takes only when, roles and projects'],
])('refuses the settings %j', (change, why) => expect(() => settings(change)).toThrow(why));

it('refuses two entries for one issuer', () => {
  const again = { ...ISSUER, name: 'again', url: `${ISSUER.url}/` };
  expect(() => parseIssuers(JSON.stringify([ISSUER, again]))).toThrow('the same url');
});
