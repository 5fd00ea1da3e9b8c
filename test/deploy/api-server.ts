import { generateKeyPairSync } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { startChild } from '@countersign/local/child';
import { freePorts } from '@countersign/local/ports';
import { newPassword } from '@countersign/local/private-file';
import { run } from '@countersign/local/run';

/** A Kubernetes API server with no nodes or controllers: it validates, admits and stores, and runs nothing. */
export async function startApiServer() {
  const folder = mkdtempSync(join(tmpdir(), 'countersign-kubernetes-'));
  const file = (name: string, content: string) => {
    writeFileSync(join(folder, name), content);
    return join(folder, name);
  };
  const [client, peer, port] = await freePorts(3);
  const [etcdUrl, token] = [`http://127.0.0.1:${client}`, newPassword()];
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const key = file('key.pem', privateKey.export({ type: 'sec1', format: 'pem' }) as string);
  const KUBECONFIG = file(
    'kubeconfig',
    JSON.stringify({
      'current-context': 'test',
      contexts: [{ name: 'test', context: { cluster: 'test', user: 'test' } }],
      clusters: [
        { name: 'test', cluster: { server: `https://127.0.0.1:${port}`, 'certificate-authority': 'apiserver.crt' } },
      ],
      users: [{ name: 'test', user: { token } }],
    }),
  );
  const env = { PATH: process.env.PATH, HOME: folder, KUBECONFIG };
  const start = (name: string, flags: Record<string, unknown>) => {
    const command = [name, ...Object.entries(flags).map(([flag, value]) => `--${flag}=${value}`)];
    return startChild({ name, command, env, log: join(folder, `${name}.log`), stopSignal: 'SIGKILL' });
  };
  const kubectl = (...args: string[]) => run('kubectl', args, { env });

  const etcd = await start('etcd', {
    'data-dir': join(folder, 'etcd'),
    'listen-client-urls': etcdUrl,
    'advertise-client-urls': etcdUrl,
    'listen-peer-urls': `http://127.0.0.1:${peer}`,
  });
  const server = await start('kube-apiserver', {
    'etcd-servers': etcdUrl,
    'bind-address': '127.0.0.1',
    'advertise-address': '127.0.0.1',
    'endpoint-reconciler-type': 'none',
    'secure-port': port,
    'cert-dir': folder,
    'token-auth-file': file('tokens.csv', `${token},test,test,system:masters\n`),
    'service-cluster-ip-range': '10.96.0.0/24',
    'service-account-issuer': 'test',
    'service-account-key-file': key,
    'service-account-signing-key-file': key,
    // It waits for the default account, which only a controller creates.
    'disable-admission-plugins': 'ServiceAccount',
  });
  await server.until(() => kubectl('get', '--raw=/readyz').then(Boolean, () => false));

  return {
    kubectl,
    helm: (...args: string[]) => run('helm', args, { env }),
    /** Has the server validate and admit objects, without storing them. A warning fails too. */
    admit: (...items: object[]) => {
      const list = file('objects.json', JSON.stringify({ apiVersion: 'v1', kind: 'List', items }));
      return kubectl('create', '--dry-run=server', '--validate=strict', '--warnings-as-errors', `--filename=${list}`);
    },
    async stop() {
      await Promise.all([server.stop(), etcd.stop()]);
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
