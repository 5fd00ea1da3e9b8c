import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { natsConfig, writeComposeSecrets } from './deployment-secrets';
import { closedFolder } from './testing/processes';

const USERS = ['tasks', 'reconciler', 'escalation', 'orchestrator', 'verifier-default'];
const COMPOSE = { postgres: 'postgres:5432', nats: 'nats:4222', natsStore: '/data', pools: ['default'] };

function accountsGiven(users: string[], orchestrators?: string) {
  const passwords = closedFolder();
  for (const user of users) writeFileSync(join(passwords, `nats-${user}`), `of-${user}\n`);
  return JSON.parse(natsConfig({ passwords, orchestrators })).accounts;
}

it('gives NATS a user for the forge only when it has a password, and insists on the others', () => {
  expect(JSON.stringify(accountsGiven(USERS))).not.toContain('forge');
  expect(accountsGiven([...USERS, 'forge']).forge.users).toMatchObject([{ user: 'forge', password: 'of-forge' }]);
  expect(() => accountsGiven(USERS.slice(1))).toThrow('nats-tasks');
});

it('writes the forge’s secrets only when asked, and keeps the others when it does', () => {
  const folder = closedFolder();
  const read = (path: string) => readFileSync(join(folder, path), 'utf8');
  writeComposeSecrets(folder, COMPOSE);
  const before = read('tasks/nats-url');
  expect(readdirSync(folder, { recursive: true }).join()).not.toContain('forge');

  writeComposeSecrets(folder, { ...COMPOSE, forge: true });

  const [{ password }] = JSON.parse(read('nats/nats.json')).accounts.forge.users;
  expect(read('forge/nats-url')).toBe(`nats://forge:${password}@nats:4222`);
  expect(read('tasks/nats-url')).toBe(before);
});

it.each([
  ['verfier-gpu', '', 'nats-verfier-gpu is the password of no NATS user'],
  ['verifier-gpu.txt', '', 'nats-verifier-gpu.txt is the password of no NATS user'],
  ['orchestrator-bot', '', 'with --orchestrators bot=PROJECT'],
  ['orchestrator-bot', 'bot=shop,ci=shop', 'nats-orchestrator-ci is missing'],
  ['orchestrator-bot', 'bot=*', '"bot=*" names no orchestrator'],
  ['orchestrator-bot', 'bot=_', '"bot=_" names no orchestrator'],
  ['orchestrator-a_b', 'a_b=shop', '"a_b=shop" names no orchestrator'],
])('refuses the password of %s with the orchestrators "%s"', (user, orchestrators, message) => {
  expect(() => accountsGiven([...USERS, user], orchestrators)).toThrow(message);
});

it('can do without the user that orchestrators share', () => {
  const users = USERS.map((user) => (user === 'orchestrator' ? 'orchestrator-shop' : user));
  expect(Object.keys(accountsGiven(users, 'shop'))).toEqual(expect.arrayContaining(users));
  expect(accountsGiven(users, 'shop').orchestrator).toBeUndefined();
});

it('takes the password from an orchestrator that Compose no longer lists', () => {
  const folder = closedFolder();
  const usersWith = (orchestrators: string) => {
    writeComposeSecrets(folder, { ...COMPOSE, orchestrators });
    return readdirSync(join(folder, 'nats')).filter((name) => name.startsWith('nats-orchestrator-'));
  };
  expect(usersWith('bot=shop, bot=bank,ci=shop')).toEqual(['nats-orchestrator-bot', 'nats-orchestrator-ci']);
  expect(usersWith('ci=shop')).toEqual(['nats-orchestrator-ci']);
});
