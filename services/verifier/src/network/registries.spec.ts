import { removeTree } from '@countersign/sandbox/disk/folders';
import { writeInside } from '@countersign/sandbox/disk/confined-files';
import { expect, it, onTestFinished } from 'vitest';
import { tempFolder } from '../testing/context';
import { Proxies } from './proxies';
import { allowedHosts, setupVariables } from './registries';

/** The machine's own /etc may name further registries. */
const allowed = (environment: Record<string, string>, setupEnv: string[] = []) =>
  allowedHosts({ environment, setupEnv, allowHosts: [] })
    .filter(({ host }) => host.endsWith('.test'))
    .map(({ host, port }) => `${host}:${port}`);

it.each([
  ['npm_config_registry', 'http://a.test:4873/', ['a.test:4873']],
  ['npm_config_@shop:registry', 'https://A.test', ['a.test:443']],
  ['GOPROXY', 'http://a.test:3000,https://b.test|direct', ['a.test:3000', 'b.test:443']],
  ['CARGO_REGISTRIES_SHOP_INDEX', 'sparse+http://a.test/index/', ['a.test:80']],
  ['BUNDLE_MIRROR__ALL', 'http://a.test:9292', ['a.test:9292']],
  ['PIP_EXTRA_INDEX_URL', 'http://me:word@a.test:1 http://b.test:2', ['a.test:1', 'b.test:2']],
  ['HTTPS_PROXY', 'socks5h://a.test', ['a.test:1080']],
  ['HTTPS_PROXY', 'http://a.test:3128', []],
  ['VAULT_ADDR', 'http://a.test:8200', []],
])('%s=%s opens %j', (name, value, hosts) => expect(allowed({ [name]: value }, ['VAULT_ADDR'])).toEqual(hosts));

it("opens the registries in the operator's own files, and nothing else that they name", async () => {
  const HOME = await tempFolder();
  onTestFinished(() => removeTree(HOME));
  const files = {
    '.npmrc':
      '\ufeff; registry=http://old.test\r\n@shop:registry=http://npm.test:1\r\nhttps-proxy=http://proxy.test\r\n',
    '.m2/settings.xml': '<!-- <url>http://old.test</url>\n-->\n<url>http://maven.test:2</url>',
    '.config/pip/pip.conf': '[global]\nextra-index-url =\n  https://pip.test/simple\n',
    '.config/composer/config.json': '{"url": "http:\\/\\/php.test:3\\/"}',
  };
  for (const [path, bytes] of Object.entries(files)) await writeInside(HOME, path, { bytes });
  expect(allowed({ HOME })).toEqual(['npm.test:1', 'maven.test:2', 'pip.test:443', 'php.test:3']);
});

it('passes a password on only when the operator names its variable', () => {
  const environment = { GOPROXY: 'http://a:b@c.test', PIP_INDEX_URL: 'http://a:b@c.test', GOSUMDB: 'off', KEY: 'k' };
  expect(Object.keys(setupVariables({ environment, setupEnv: ['GOPROXY'] }))).toEqual(['GOPROXY', 'GOSUMDB']);
});

it.each([
  ['', 'a.shop.test', true],
  ['.shop.test', 'a.shop.test', false],
  ['other.test, shop.test', 'shop.test', false],
  ['shop.test', 'workshop.test', true],
  ['shop.test:80', 'shop.test', true],
  ['10.0.0.0/8', '10.1.2.3', false],
  ['*', 'shop.test', false],
])('with NO_PROXY=%s, %s goes through the proxy: %s', (NO_PROXY, host, isProxied) => {
  const proxies = new Proxies({ HTTPS_PROXY: 'proxy.test:3128', NO_PROXY });
  expect(proxies.for({ host, port: 443 }, 'https')?.href).toBe(isProxied ? 'http://proxy.test:3128/' : undefined);
});
