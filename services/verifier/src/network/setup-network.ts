import { isIP } from 'node:net';
import { join } from 'node:path';
import type { CommandResult } from '@countersign/sandbox/bubblewrap';
import { readInside, removeInside, writeInside } from '@countersign/sandbox/disk/confined-files';
import type { Sandbox, SandboxCommand } from '@countersign/sandbox/sandbox';
import type { SandboxHost } from '@countersign/sandbox/sandbox-host';
import { SANDBOX_ID } from '@countersign/sandbox/user';
import { type AddressGuard, howToAllow, isLoopback } from './address-guard';
import { GATEWAY, openGateway } from './gateway';
import { type Host, parseHost, spell, type Target } from './hosts';
import type { Outbound } from './outbound';
import { Proxies } from './proxies';
import { isChained, targetsIn } from './registries';

export interface NetworkedResult extends CommandResult {
  /** Sentences on the connections that a failed command did not get, each after a line break. */
  advice: string;
  /** It failed for want of a host that it may reach, which says nothing of the files that it was given. */
  unreachable: boolean;
}

/** Names in the worker's own hosts file are for the gateway to resolve. */
const ETC = { 'resolv.conf': `nameserver ${GATEWAY.host}\n`, hosts: '127.0.0.1 localhost sandbox\n::1 localhost\n' };
const MAVEN_SETTINGS = '.m2/settings.xml';
const OWN_LOOPBACK = ['localhost', '127.0.0.1', '0.0.0.0', 'sandbox', '::1'];

const REGISTRY_TROUBLE =
  /\b(ETIMEDOUT|E(429|5\d\d))\b|connection timed out|(i\/o|handshake) timeout|read timed out|too many requests|bad gateway|service unavailable|gateway time-?out|certificate verify failed/i;
/** A refusal looks like any of these from inside. */
const NO_CONNECTION =
  /\b(ENOTFOUND|EAI_AGAIN|ECONN(RESET|REFUSED)|ENETUNREACH)\b|could(n't| not) resolve (host|proxy)|failure in name resolution|no such host|NewConnectionError|network is unreachable|connection (refused|reset)|spurious network error/i;
const ADDRESS_AND_PORT = /(?<![\w.])(localhost|\d+(?:\.\d+){3}|\[[\da-f:.]+\])(?::| port |', port=)(\d+)/g;
const MAX_MENTIONS = 20;

/** The gateway never hears of a connection to the sandbox's own loopback or to a bare address, but a failure names it. */
function mentionedIn(text: string): Target[] {
  const mentions = new Set([...text.matchAll(ADDRESS_AND_PORT)].map(([, host, port]) => `${host}:${port}`));
  const outside = [...mentions].filter((mention) => !/^127\.12[89]\./.test(mention)).slice(-MAX_MENTIONS);
  return outside.flatMap((mention) => (parseHost(mention) as Target | undefined) ?? []);
}

async function explain(command: string, result: CommandResult, outbound: Outbound): Promise<NetworkedResult> {
  if (result.exitCode === 0) return { ...result, advice: '', unreachable: false };
  const output = `${result.stdout}${result.stderr}`;
  for (const target of mentionedIn(`${command}\n${output}`)) await outbound.check(target);
  const [refused, faults] = [[...outbound.refused.values()], [...outbound.faults]];
  const reasons = refused.map(({ message }) => message).join(', and ');
  const advice = [
    ...faults.map(([target, { reason }]) => `\nThe worker could not reach ${target} (${reason}).`),
    reasons && `\n${reasons}, which a setup may not reach.${howToAllow(refused)}`,
  ].join('');
  const isOnlyRefused = refused.length > 0 && faults.length === 0;
  const unreachable =
    faults.some(([, { host }]) => output.includes(host)) ||
    REGISTRY_TROUBLE.test(output) ||
    (NO_CONNECTION.test(output) && !isOnlyRefused);
  return { ...result, advice, unreachable };
}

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

/** Maven takes a mirror and a proxy only from its settings. The mirror keeps Central's id, by which artifacts are stored. */
function mavenSettings(mirror: string | undefined): string {
  const url = mirror?.replaceAll('&', '&amp;').replaceAll('<', '&lt;');
  const mirrors = url ? `<mirror><id>central</id><mirrorOf>central</mirrorOf><url>${url}</url></mirror>` : '';
  const proxy = `<host>${GATEWAY.host}</host><port>${GATEWAY.port}</port><nonProxyHosts>${OWN_LOOPBACK.join('|')}</nonProxyHosts>`;
  return `<settings><mirrors>${mirrors}</mirrors><proxies><proxy>${proxy}</proxy></proxies></settings>\n`;
}

/** Runs set-ups' commands with the network that the rule leaves them. */
export class SetupNetwork {
  private readonly proxies: Proxies;

  /** `variables` are those that the worker passes to a set-up. A repository's own open nothing. */
  constructor(
    private readonly host: SandboxHost,
    private readonly guard: AddressGuard,
    private readonly variables: Record<string, string>,
  ) {
    this.proxies = new Proxies(variables);
  }

  async run(sandbox: Sandbox, request: SandboxCommand): Promise<NetworkedResult> {
    const bytes = mavenSettings(this.variables.MAVEN_MIRROR_URL);
    await writeInside(sandbox.home, MAVEN_SETTINGS, { bytes }, SANDBOX_ID);
    const etc = await this.host.shareFolder(ETC);
    const files = Object.keys(ETC).map((name) => ({ source: join(etc.directory, name), target: `/etc/${name}` }));
    const mounts = [...(request.mounts ?? []), ...files];
    const env = { ...request.env, ...proxyVariables(this.variables, this.guard.allowed) };
    try {
      const { outbound, close } = await openGateway(sandbox, this.guard, this.proxies);
      const result = await sandbox.run({ ...request, env, mounts }).finally(close);
      // Steps have no gateway. Settings that the set-up wrote for itself stay.
      if ((await readInside(sandbox.home, MAVEN_SETTINGS)) === bytes) await removeInside(sandbox.home, MAVEN_SETTINGS);
      return await explain(request.command, result, outbound);
    } finally {
      await etc.dispose();
    }
  }
}
