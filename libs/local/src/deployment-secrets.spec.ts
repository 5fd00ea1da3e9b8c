import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { natsConfig, writeComposeSecrets } from './deployment-secrets';
import { closedFolder } from './testing/processes';

const USERS = ['tasks', 'reconciler', 'escalation', 'orchestrator', 'verifier-default'];
const COMPOSE = { postgres: 'postgres:5432', nats: 'nats:4222', natsStore: '/data', pools: ['default'] };

function accountsGiven(users: string[]) {
  const passwords = closedFolder();
  for (const user of users) writeFileSync(join(passwords, `nats-${user}`), `of-${user}\n`);
  return JSON.parse(natsConfig({ passwords })).accounts;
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
