import { chownSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { freePorts } from '@countersign/local/ports';
import { poolConsumer } from '@countersign/contracts/subjects';
import { expect, it } from 'vitest';
import { expectWebhooksAreHeard, forgesAt } from '../support/idle-forge';
import { query } from '../support/servers';
import { named, render, WITH_FORGE } from './chart';
import { type Container, expectClaimsAreJudged, NativeHost } from './native';

/** The keys and texts of a Secret or ConfigMap. */
function contentOf(objects, kind: string, namespace: string, name: string): Record<string, string> {
  const { data } = objects.find(
    (object) => object.kind === kind && object.metadata.namespace === namespace && object.metadata.name === name,
  );
  const encoding = kind === 'Secret' ? 'base64' : 'utf8';
  return Object.fromEntries(
    Object.entries<string>(data).map(([key, text]) => [key, Buffer.from(text, encoding).toString()]),
  );
}

/** What a kubelet would give each container of a workload, init containers first. */
function containersOf(objects, host: NativeHost, { metadata, spec }): Container[] {
  const { initContainers = [], containers, volumes } = spec.template.spec;
  const read = (kind, name) => contentOf(objects, kind, metadata.namespace, name);
  const folderOf = (volume) => host.volume(`${metadata.name}-${volume}`);
  for (const { name, secret, configMap } of volumes) {
    const files = secret ? read('Secret', secret.secretName) : configMap ? read('ConfigMap', configMap.name) : {};
    const items = secret?.items ?? Object.keys(files).map((key) => ({ key, path: key }));
    for (const { key, path } of items) writeFileSync(join(folderOf(name), path), files[key]!);
  }
  return [...initContainers, ...containers].map((container) => {
    const env = {};
    for (const { name, value, valueFrom } of container.env ?? []) {
      env[name] =
        value?.replace(/\$\((\w+)\)/g, (_, earlier) => env[earlier]) ??
        read('Secret', valueFrom.secretKeyRef.name)[valueFrom.secretKeyRef.key];
    }
    const mounts = Object.fromEntries(container.volumeMounts.map(({ name, mountPath }) => [mountPath, folderOf(name)]));
    return { args: container.args, env, mounts };
  });
}

it("judges claims over TLS when the chart's containers run as processes", async () => {
  const [postgresPort, natsPort, monitoringPort] = await freePorts(3);
  const objects = await render(
    `postgres.port=${postgresPort}`,
    `nats.port=${natsPort}`,
    `nats.monitoringPort=${monitoringPort}`,
    'keda.enabled=true',
    'verifiers.pools.idle.replicas=0',
    'nats.orchestrators.bot={default,shop}',
    ...WITH_FORGE,
  );
  const data = { 'forges.json': btoa(forgesAt('http://gitea:3000')) };
  objects.push({ kind: 'Secret', metadata: { name: 'forges', namespace: 'work' }, data });
  const host = new NativeHost({
    'countersign-postgres.work.svc': 'localhost',
    'countersign-nats.work.svc': 'localhost',
  });
  const containers = (kind, component) => containersOf(objects, host, named(objects, kind, component));

  const { env } = containers('StatefulSet', 'postgres')[0]!;
  const postgres = await host.postgres(postgresPort!, env.POSTGRES_PASSWORD!, env.POSTGRES_DB!);
  const tls = contentOf(objects, 'Secret', 'work', 'countersign-trial-tls');
  for (const kind of ['crt', 'key']) {
    const [file, { uid, gid }] = [join(postgres.data, `server.${kind}`), statSync(postgres.data)];
    writeFileSync(file, tls[`tls.${kind}`]!, { mode: 0o600 });
    chownSync(file, uid, gid);
  }
  await query(postgres.url, 'ALTER SYSTEM SET ssl = on');
  await query(postgres.url, 'SELECT pg_reload_conf()');
  const [config, nats] = containers('StatefulSet', 'nats');
  // It writes down paths that are the server's.
  await host.job({ ...config!, mounts: { ...nats!.mounts, ...config!.mounts } });
  await host.nats(nats!);
  const { accounts } = JSON.parse(readFileSync(join(config!.mounts['/config']!, 'nats.json'), 'utf8'));
  expect(accounts['orchestrator-bot'].users[0].permissions.subscribe.join()).toMatch(/projects.default.*projects.shop/);

  const migration = containers('Job', 'migrate-1')[0]!;
  await expect(host.job({ ...migration, env: { ...migration.env, NODE_EXTRA_CA_CERTS: '' } })).rejects.toThrow(
    'certificate',
  );
  await host.job(migration);
  const components = ['tasks', 'forge', 'verifier-default', 'reconciler', 'escalation'];
  const [url, forge] = await Promise.all(components.map((name) => host.service(containers('Deployment', name)[0]!)));

  await expectWebhooksAreHeard(forge!);
  await expectClaimsAreJudged(url!, contentOf(objects, 'Secret', 'work', 'countersign')['admin-token']!);

  // The request that KEDA makes.
  const { account } = named(objects, 'ScaledObject', 'verifier-idle').spec.triggers[0].metadata;
  const lag = await fetch(`http://127.0.0.1:${monitoringPort}/jsz?acc=${account}&consumers=true`);
  expect(await lag.text()).toContain(`"${poolConsumer('idle')}"`);
});
