import { poolConsumer, streams } from '@countersign/contracts/subjects';
import { afterAll, beforeAll, expect, it } from 'vitest';
import manifest from '../../package.json';
import { startApiServer } from './api-server';
import { CHART, named, render, WITH_FORGE } from './chart';

const OWN_SERVERS = ['existingSecret=mine', 'postgres.host=db.example.test', 'nats.host=nats.example.test'];

let cluster: Awaited<ReturnType<typeof startApiServer>>;

beforeAll(async () => {
  cluster = await startApiServer();
  await cluster.kubectl('create', 'namespace', 'work');
  await cluster.kubectl('label', 'namespace', 'work', 'pod-security.kubernetes.io/enforce=restricted');
  await cluster.helm('install', 'countersign', CHART, '--namespace=work');
});
afterAll(() => cluster.stop());

/** A workload's pod, as its controller would create it. */
function podOf({ metadata, spec }, namespace = metadata.namespace) {
  const claims = (spec.volumeClaimTemplates ?? []).map(({ metadata: { name } }) => ({
    name,
    persistentVolumeClaim: { claimName: name },
  }));
  const volumes = [...spec.template.spec.volumes, ...claims];
  return {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { name: metadata.name, namespace },
    spec: { ...spec.template.spec, volumes },
  };
}

const secrets = async (namespace) => {
  const { items } = JSON.parse(
    await cluster.kubectl('get', 'secrets', '--field-selector=type!=helm.sh/release.v1', '-n', namespace, '-ojson'),
  );
  return Object.assign({}, ...items.map((secret) => secret.data));
};

it('has every pod admitted, and all but the verifiers at the restricted level', async () => {
  const pods = (await render(...WITH_FORGE))
    .filter((object) => object.spec?.template)
    .map((workload) => podOf(workload));

  expect((await cluster.admit(...pods)).match(/created/g)).toHaveLength(8);
  expect(pods.filter((pod) => pod.metadata.namespace !== 'work').map((pod) => pod.metadata.name)).toEqual([
    'countersign-verifier-default',
  ]);
});

it('exceeds the restricted level only in the three ways that the sandbox needs', async () => {
  const pod = podOf(named(await render(), 'Deployment', 'verifier-default'), 'work');
  await expect(cluster.admit(pod)).rejects.toThrow('violates PodSecurity');

  const { seccompProfile, appArmorProfile, procMount, ...rest } = pod.spec.containers[0].securityContext;
  pod.spec.containers[0].securityContext = rest;
  expect(await cluster.admit(pod)).toContain('created');
});

it('keeps its secrets across an upgrade, and gives verifiers only their own', async () => {
  const before = await secrets('work');
  const values = ['verifiers.pools.gpu.concurrency=1', ...WITH_FORGE].map((value) => `--set=${value}`);
  await cluster.helm('upgrade', 'countersign', CHART, '--namespace=work', ...values);

  const after = await secrets('work');
  expect(after).toEqual({ ...before, 'nats-verifier-gpu': expect.any(String), 'nats-forge': expect.any(String) });
  expect(await secrets('work-verifiers')).toEqual({
    'nats-verifier-default': after['nats-verifier-default'],
    'nats-verifier-gpu': after['nats-verifier-gpu'],
  });
});

it('brings no server and no secret when it is given its own', async () => {
  const objects = (await render(...OWN_SERVERS)).filter(({ kind }) => kind !== 'Namespace');
  const kinds = objects.map(({ kind }) => kind);
  expect(kinds).not.toContain('StatefulSet');
  expect(kinds).not.toContain('Secret');

  const renamed = objects.map((object) => ({
    ...object,
    metadata: { ...object.metadata, name: `own-${object.metadata.name}` },
  }));
  expect((await cluster.admit(...renamed)).match(/created/g)).toHaveLength(objects.length);
});

it('scales each pool on its own consumers', async () => {
  const objects = await render(
    'keda.enabled=true',
    'verifiers.pools.gpu.concurrency=1',
    'verifiers.pools.gpu.replicas=0',
    'verifiers.pools.gpu.allowHosts={nexus:8081,10.0.0.0/8}',
  );

  expect(named(objects, 'ScaledObject', 'verifier-gpu').spec).toMatchObject({
    scaleTargetRef: { name: 'countersign-verifier-gpu' },
    minReplicaCount: 0,
    triggers: [
      { metadata: { stream: streams.claims, consumer: poolConsumer('gpu', 'http'), lagThreshold: '512' } },
      { metadata: { stream: streams.claims, consumer: poolConsumer('gpu', 'sandbox'), lagThreshold: '1' } },
    ],
  });
  expect(named(objects, 'Deployment', 'verifier-gpu').spec.replicas).toBeUndefined();
  expect(named(objects, 'Deployment', 'verifier-gpu').spec.template.spec.containers[0].env).toContainEqual({
    name: 'COUNTERSIGN_ALLOW_HOSTS',
    value: 'nexus:8081,10.0.0.0/8',
  });
});

it('lets only tasks and the migration reach Postgres', async () => {
  const { ingress } = named(await render('networkPolicy.monitoringFrom=null'), 'NetworkPolicy', 'postgres').spec;
  const peers = ingress.flatMap((rule) => rule.from);

  expect(peers.map((peer) => peer.podSelector.matchLabels['app.kubernetes.io/component'])).toEqual([
    'tasks',
    'migrate',
  ]);
});

it.each([[[]], [['existingSecret=mine', 'forge=null', 'networkPolicy.webhooksFrom=null']]])(
  'asks nothing for a forge that is not enabled, given %j',
  async (values) => expect(JSON.stringify(await render(...values))).not.toContain('forge'),
);

it('gives the forge service alone its Secret, lets webhooks in but no verifier, and lets it out', async () => {
  const objects = await render(...WITH_FORGE, 'networkPolicy.monitoringFrom=null');
  const notVerifiers = {
    namespaceSelector: {
      matchExpressions: [{ key: 'kubernetes.io/metadata.name', operator: 'NotIn', values: ['work-verifiers'] }],
    },
  };
  const { podSelector, ingress, egress } = named(objects, 'NetworkPolicy', 'forge').spec;
  const forge = named(objects, 'Deployment', 'forge');

  expect(objects.filter((object) => JSON.stringify(object).includes('"forges"'))).toEqual([forge]);
  expect(named(objects, 'Service', 'forge').spec.selector).toEqual(forge.spec.template.metadata.labels);
  expect(ingress).toEqual([{ from: [notVerifiers] }]);
  expect(egress).toContainEqual({ to: [{ ipBlock: { cidr: '0.0.0.0/0', except: ['169.254.0.0/16'] } }, notVerifiers] });
  expect(named(objects, 'NetworkPolicy', 'nats').spec.ingress[0].from).toContainEqual(
    expect.objectContaining({ podSelector }),
  );

  const narrowed = await render(...WITH_FORGE, 'networkPolicy.webhooksFrom[0].ipBlock.cidr=192.0.2.0/24');
  expect(named(narrowed, 'NetworkPolicy', 'forge').spec.ingress.at(-1)).toEqual({
    from: [{ ipBlock: { cidr: '192.0.2.0/24' } }],
  });
});

it('gives tasks alone the issuers, and only then a way out to them', async () => {
  const waysOut = (objects) => named(objects, 'NetworkPolicy', 'tasks').spec.egress.filter(({ to }) => to?.[0].ipBlock);
  const objects = await render('issuers.existingSecret=trusted', 'issuers.ports={443}');

  expect(objects.filter((object) => JSON.stringify(object).includes('"trusted"'))).toEqual([
    named(objects, 'Deployment', 'tasks'),
  ]);
  expect(waysOut(objects)).toMatchObject([
    { ports: [{ port: 443 }], to: [{ ipBlock: { cidr: '0.0.0.0/0', except: ['169.254.0.0/16'] } }, {}] },
  ]);
  expect(waysOut(await render())).toEqual([]);
  expect(waysOut(await render('issuers=null'))).toEqual([]);
});

it("runs this version's image", async () => {
  const [container] = named(await render(), 'Deployment', 'tasks').spec.template.spec.containers;
  expect(container.image).toBe(`countersign:${manifest.version}`);
});

it.each([
  ['postgres.host=db.example.test', 'set existingSecret'],
  ['verifiers.namespace=work', 'must differ'],
  ['verifiers.pools.Big_One.replicas=1', 'Big_One'],
  ['forge.enabled=true', 'set forge.existingSecret'],
  ['forge.enable=true', "'enable'"],
  ['verifier.replicas=3', "'verifier'"],
])('refuses %s', (value, reason) => expect(render(value)).rejects.toThrow(reason));
