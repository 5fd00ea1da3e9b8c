import { expect, it } from 'vitest';
import { folderOf, hostOf, resolveAddress, isSameRemote } from './addresses';

it.each([
  ['https://user:pa%40ss@git.example:8443/a.git', 'git.example', undefined],
  ['ssh://git@[::1]:22/a', '::1', undefined],
  ['git@git.example:team/a.git', 'git.example', undefined],
  ['/srv/a:b', undefined, '/srv/a:b'],
  ['file:///srv/my%20sh%C3%B6p', undefined, '/srv/my shöp'],
  ['ext::sh -c id', undefined, undefined],
  ['ssh://-oProxyCommand=id/a', undefined, undefined],
  ['a/b', undefined, undefined],
])('tells where %s leads', (address, host, folder) => {
  expect([hostOf(address), folderOf(address)]).toEqual([host, folder]);
});

it.each([
  ['https://git.example/team/shop.git', '../rates.git', 'https://git.example/team/rates.git'],
  ['https://git.example/team/shop/', '../../other/rates', 'https://git.example/other/rates'],
  ['git@git.example:shop.git', '../rates.git', 'git@git.example:rates.git'],
  ['file:///srv/shop', './rates', '/srv/shop/rates'],
  ['/srv/shop/.git', '../rates', '/srv/rates'],
  ['https://bücher.example/shop', '../../srv/rates', undefined],
])('resolves %s and %s', (parent, relative, expected) => expect(resolveAddress(parent, relative)).toBe(expected));

it('keeps every relative address on its server', () => {
  const parts = ['../', './', '/', ':', '@', 'etc', 'file://', 'other.example', '::', '-o'];
  let seed = 7;
  const pick = () => parts[(seed = (seed * 48271) % 2147483647) % parts.length];
  for (const parent of ['https://git.example/a/b', 'ssh://git@git.example:22', 'git.example:a', 'me@git.example:/a']) {
    for (let time = 0; time < 500; time++) {
      const resolved = resolveAddress(parent, `../${Array.from({ length: 1 + (time % 7) }, pick).join('')}`);
      expect(hostOf(resolved!), resolved).toBe('git.example');
    }
  }
});

it.each([
  ['git@example.test:Team/shop.git', 'https://example.test/team/shop', true],
  ['ssh://git@example.test:22/team/shop.git/', 'https://example.test/team/shop.git', true],
  ['/srv/shop.git', 'file:///srv/shop/.git', true],
  ['git@example.test:team/shop.git', 'git@example.test:other/shop.git', false],
  ['https://example.test/team/shop', 'https://other.test/team/shop', false],
])('takes %s and %s for one remote: %s', (one, other, isSame) => {
  expect(isSameRemote(one, other)).toBe(isSame);
});
