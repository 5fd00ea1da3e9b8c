import fc from 'fast-check';
import { expect, it } from 'vitest';
import { parseWebhooks } from './parse-webhooks';

const url = 'https://hooks.example/classified';
const hook = { name: 'pager', url, secret: `whsec_${'classified'.repeat(4)}` };

function errorOf(text: string) {
  try {
    return void parseWebhooks(text);
  } catch (error) {
    return (error as Error).message;
  }
}

it.each([
  [[{ ...hook, secret: undefined }], '/0/secret: must be whsec_'],
  [[{ ...hook, secret: 'whsec_classified' }], '/0/secret: must be whsec_'],
  [[{ ...hook, url: 'file:///classified' }], '/0/url: must be an http or https URL'],
  [[{ ...hook, url: 'https://me:classified@hooks.example' }], '/0/url: cannot hold a login'],
  [[{ ...hook, format: url }], '/0/format: must be'],
  [[{ ...hook, [url]: true }], '/0: takes only'],
  [[hook, hook], 'the same name'],
  [hook, 'must be a list'],
  [url, 'is not JSON'],
])('names the mistake in %j, and quotes nothing', (value, mistake) => {
  const error = errorOf(typeof value === 'string' ? value : JSON.stringify(value));
  expect(error).toContain(mistake);
  expect(error).not.toContain('classified');
});

it('reads any value, or says which setting is wrong', () => {
  const field = fc.constantFrom('name', 'url', 'secret', 'format', 'kinds', 'recipients');
  fc.assert(
    fc.property(field, fc.jsonValue(), (name, value) => {
      const error = errorOf(JSON.stringify([{ ...hook, [name]: value }]));
      return error === undefined || (error.startsWith('COUNTERSIGN_WEBHOOKS/0') && !error.includes('classified'));
    }),
    { seed: 1 },
  );
});
