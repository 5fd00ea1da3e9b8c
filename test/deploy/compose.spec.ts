import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { freePorts } from '@countersign/local/ports';
import { run } from '@countersign/local/run';
import { SERVICES } from '@countersign/local/service';
import { expect, it } from 'vitest';
import { parse } from 'yaml';
import { expectWebhooksAreHeard, forgesAt } from '../support/idle-forge';
import { query } from '../support/servers';
import { expectClaimsAreJudged, NativeHost } from './native';

const configured = async (settings = {}) =>
  JSON.parse(await run('docker-compose', ['config', '--format=json'], { env: { ...process.env, ...settings } }))
    .services;
const services = await configured({
  COMPOSE_PROFILES: 'forge',
  COUNTERSIGN_FORGES: forgesAt('http://gitea:3000'),
  COUNTERSIGN_ORCHESTRATORS: 'bot=default,bot=shop',
});
const all = Object.entries<{ ports?; volumes; security_opt; environment?; networks? }>(services);

it('holds no password, publishes only on loopback, and loosens confinement only for the verifier', () => {
  const settings = all.flatMap(([, service]) => Object.keys(service.environment ?? {}));
  expect(settings.filter((name) => /PASSWORD|TOKEN|(DATABASE|NATS)_URL/.test(name) && !name.endsWith('_FILE'))).toEqual(
    [],
  );
  expect(all.flatMap(([, { ports = [] }]) => ports.map((port) => port.host_ip))).toEqual(Array(3).fill('127.0.0.1'));
  expect(all.filter(([, service]) => /unconfined/.test(service.security_opt)).map(([name]) => name)).toEqual([
    'verifier',
  ]);
  expect(Object.keys(services.verifier.networks)).toEqual(['verifiers']);
});

it('runs the forge service only in its profile, gives it alone the forges, and can open its port alone', async () => {
  expect(Object.keys(await configured())).toEqual(Object.keys(services).filter((name) => name !== 'forge'));
  expect(all.filter(([, service]) => JSON.stringify(service).includes('gitea')).map(([name]) => name)).toEqual([
    'forge',
  ]);

  const { forge, tasks } = await configured({ COMPOSE_PROFILES: 'forge', COUNTERSIGN_FORGE_HOST: '0.0.0.0' });
  expect([...forge.ports, ...tasks.ports].map((port) => `${port.host_ip}:${port.published}`)).toEqual([
    '0.0.0.0:7421',
    '127.0.0.1:7420',
  ]);
});

it('has Prometheus scrape every service', () => {
  const [{ dns_sd_configs }] = parse(readFileSync('deploy/prometheus/prometheus.yml', 'utf8')).scrape_configs;
  const serving = Object.keys(services).filter((name) => services[name].command?.[0] === 'serve');
  expect(dns_sd_configs[0].names.toSorted()).toEqual(serving.toSorted());
});

it('generates secrets only in folders that the image prepares', () => {
  const prepared = /for folder in ([^;]+);/.exec(readFileSync('deploy/Dockerfile', 'utf8'))![1]!.split(' ');
  expect(services.secrets.volumes.map(({ target }) => target)).toEqual(prepared.map((name) => `/secrets/${name}`));
});

it('judges claims when its commands run with its settings, and gives tasks no way to rewrite the log', async () => {
  const [postgresPort, natsPort] = (await freePorts(2)) as [number, number];
  const host = new NativeHost({ 'postgres:5432': `127.0.0.1:${postgresPort}`, 'nats:4222': `127.0.0.1:${natsPort}` });
  const container = (name: string) => ({
    args: services[name].command,
    env: services[name].environment ?? {},
    mounts: Object.fromEntries(services[name].volumes.map(({ source, target }) => [target, host.volume(source)])),
  });
  const secret = (name: string, file: string) => readFileSync(join(host.volume(`${name}-secrets`), file), 'utf8');

  await host.job(container('secrets'));
  await host.postgres(postgresPort, secret('postgres', 'password'), services.postgres.environment.POSTGRES_DB);
  await host.nats(container('nats'), `--port=${natsPort}`);
  await host.job(container('migrate'));
  // Every `docker compose up` runs the two jobs again.
  await host.job(container('secrets'));
  await host.job(container('migrate'));
  const [forge, url] = await Promise.all(['forge', ...SERVICES].map((name) => host.service(container(name))));

  expect(secret('nats', 'nats.json')).toContain(secret('nats', 'nats-orchestrator-bot'));
  await expectWebhooksAreHeard(forge!);
  await expectClaimsAreJudged(url!, secret('tasks', 'admin-token'));
  const asTasks = secret('tasks', 'database-url');
  const asGrafana = asTasks.replace(/\/\/.*@/, `//countersign_grafana:${secret('grafana', 'database-password')}@`);
  await expect(query(asTasks, 'DELETE FROM countersign.events')).rejects.toThrow('permission denied');
  await expect(query(asTasks, 'ALTER TABLE countersign.events DISABLE TRIGGER USER')).rejects.toThrow('must be owner');
  await expect(query(asGrafana, 'SELECT FROM countersign.events')).rejects.toThrow('permission denied');
});
