import { existsSync } from 'node:fs';
import { isIP } from 'node:net';
import { join } from 'node:path';
import { readInside, removeInside, writeInside } from '@countersign/sandbox/disk/confined-files';
import type { Sandbox, SandboxCommand } from '@countersign/sandbox/sandbox';
import type { SandboxHost } from '@countersign/sandbox/sandbox-host';
import { SANDBOX_ID } from '@countersign/sandbox/user';
import { type AddressGuard, isLoopback } from './address-guard';
import { explainFailure, type NetworkedResult } from './explain-failure';
import { GATEWAY, openGateway } from './gateway';
import { type Host, spell } from './hosts';
import type { MirrorSettings } from './mirror-settings';
import { Proxies } from './proxies';
import { isChained, targetsIn } from './registries';

/** Names in the worker's own hosts file are for the gateway to resolve. */
const ETC = { 'resolv.conf': `nameserver ${GATEWAY.host}\n`, hosts: '127.0.0.1 localhost sandbox\n::1 localhost\n' };
const MAVEN_SETTINGS = '.m2/settings.xml';
const OWN_LOOPBACK = ['localhost', '127.0.0.1', '0.0.0.0', 'sandbox', '::1'];

const PROXY = `http://${spell(GATEWAY)}`;
const PROXY_VARIABLES = { http_proxy: PROXY, https_proxy: PROXY, HTTP_PROXY: PROXY, HTTPS_PROXY: PROXY };
/** Through a proxy pnpm and Yarn make a connection for each package, so they go to their registries by name. */
const NPM_REGISTRIES = ['registry.npmjs.org', 'registry.yarnpkg.com'];
/** Only the proxy leads to a bare address, so Yarn 2 and Node's fetch are told of it when one is allowed. */
const FOR_BARE_ADDRESSES = { YARN_HTTP_PROXY: PROXY, YARN_HTTPS_PROXY: PROXY, NODE_USE_ENV_PROXY: '1' };

/** A SOCKS proxy stays as the operator gave it. */
function proxyVariables(passed: Record<string, string>, allowed: Host[] = []): Record<string, string> {
  if (Object.entries(passed).some(([name, value]) => /^https?_proxy$/i.test(name) && !isChained(name, value)))
    return {};
  const hasBareAddress = allowed.some(({ host }) => isIP(host) && !isLoopback(host));
  const registries = targetsIn(passed.npm_config_registry ?? passed.NPM_CONFIG_REGISTRY ?? '').map(({ host }) => host);
  const direct = [...OWN_LOOPBACK, ...NPM_REGISTRIES, ...registries.filter((host) => !isIP(host))].join(',');
  return { ...PROXY_VARIABLES, no_proxy: direct, NO_PROXY: direct, ...(hasBareAddress && FOR_BARE_ADDRESSES) };
}

/** Maven takes a proxy only from its settings. */
const MAVEN_PROXY = `<proxies><proxy><host>${GATEWAY.host}</host><port>${GATEWAY.port}</port><nonProxyHosts>${OWN_LOOPBACK.join('|')}</nonProxyHosts></proxy></proxies>`;

/** Runs set-ups' commands with the network that the rule leaves them. */
export class SetupNetwork {
  private readonly proxies: Proxies;

  /** `variables` are those that the worker passes to a set-up. A repository's own open nothing. */
  constructor(
    private readonly host: SandboxHost,
    private readonly guard: AddressGuard,
    private readonly variables: Record<string, string>,
    private readonly mirrors: MirrorSettings,
  ) {
    this.proxies = new Proxies(variables);
  }

  async run(sandbox: Sandbox, request: SandboxCommand): Promise<NetworkedResult> {
    const put = (path: string, bytes: string): Promise<void> => writeInside(sandbox.home, path, { bytes }, SANDBOX_ID);
    const { maven, folders } = this.mirrors;
    const withProxy = `<settings>${maven}${MAVEN_PROXY}</settings>\n`;
    for (const [path, bytes] of Object.entries({ ...this.mirrors.files, [MAVEN_SETTINGS]: withProxy }))
      await put(path, bytes);
    const etc = await this.host.shareFolder(ETC);
    const files = Object.keys(ETC).map((name) => ({ source: join(etc.directory, name), target: `/etc/${name}` }));
    const shown = folders.filter((path) => existsSync(path)).map((path) => ({ source: path, target: path }));
    const mounts = [...(request.mounts ?? []), ...files, ...shown];
    const env = { ...request.env, ...proxyVariables(this.variables, this.guard.allowed) };
    try {
      const { outbound, close } = await openGateway(sandbox, this.guard, this.proxies);
      const result = await sandbox.run({ ...request, env, mounts }).finally(close);
      // Steps have no gateway, but Maven finds what it stored only by the id of its mirror. A set-up's own settings stay.
      if ((await readInside(sandbox.home, MAVEN_SETTINGS)) === withProxy)
        await (maven
          ? put(MAVEN_SETTINGS, `<settings>${maven}</settings>\n`)
          : removeInside(sandbox.home, MAVEN_SETTINGS));
      return await explainFailure(request.command, result, outbound);
    } finally {
      await etc.dispose();
    }
  }
}
