import { expect, it } from 'vitest';
import { addressesFor } from './whereabouts';

const [SERVER, OWN_SERVER, FOLDER] = ['https://203.0.113.5/team/shop', 'http://127.0.0.1:3000/shop', '/srv/shop'];

it.each([
  [SERVER, 'git@203.0.113.9:rates', true],
  [SERVER, 'https://10.1.2.3/rates', true],
  [SERVER, '/srv/rates', false],
  [SERVER, 'file:///srv/rates', false],
  [SERVER, 'ssh://127.0.0.1/srv/rates', false],
  [OWN_SERVER, 'ssh://[::1]/rates', true],
  [OWN_SERVER, '/srv/rates', false],
  [FOLDER, '/srv/rates', true],
  [FOLDER, 'ext::sh -c id', false],
  [FOLDER, 'rates', false],
])('decides whether %s may name %s', async (parent, url, may) => {
  expect(await addressesFor([parent], url)).toEqual(may ? [url] : []);
});
