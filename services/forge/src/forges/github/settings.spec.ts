import { generateKeyPairSync } from 'node:crypto';
import { expect, it } from 'vitest';
import { parseForges } from '../../parse-forges';

const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 512 });
const forge = {
  ...{ name: 'github', type: 'github', url: 'https://github.example/api/v3', app_id: 7, secret: 'x'.repeat(16) },
  ...{ private_key: privateKey.export({ type: 'pkcs1', format: 'pem' }), repositories: { shop: 'acme/shop' } },
};
const parse = (more: object) => parseForges(JSON.stringify([{ ...forge, ...more }]));

it('takes the API of an Enterprise Server, or one on a host of its own', () => {
  for (const url of [forge.url, 'https://api.github.example/']) expect(parse({ url })).toMatchObject([{ url }]);
});

it.each([
  [{ url: undefined }, '0/url'],
  [{ url: 'https://github.example' }, '0/url: must be the API’s'],
  [{ app_id: 'Iv1.abc' }, '0/app_id: must be the App ID'],
  [{ private_key: 'app.pem' }, '0/private_key: must be the text'],
  [{ token: 'abc' }, 'takes only'],
])('says what is wrong with %o', (more, message) => {
  expect(() => parse(more)).toThrow(message);
});
