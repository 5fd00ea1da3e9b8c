import { readFileSync } from 'node:fs';
import { credentialOf, signingKey } from '@countersign/contracts/token';
import { expect, it } from 'vitest';
import { isSignedBy, publicKeyFrom, signMessage } from './signing';

const manual = readFileSync('docs/api.md', 'utf8');
const vector = (name: string) => new RegExp(`^\\| ${name} \\| \`(.+)\` \\|$`, 'm').exec(manual)![1]!;

it('gives the manual’s test vector, which was made with OpenSSL', () => {
  const [token, subject, body] = [vector('token'), vector('subject'), Buffer.from(vector('body'))];
  expect(credentialOf(token)).toMatchObject({ token_id: vector('key'), public_key: vector('public key') });
  expect(Buffer.from(signingKey(token).export({ format: 'jwk' }).d!, 'base64url').toString('hex')).toBe(vector('seed'));
  expect(signMessage(signingKey(token), subject, body)).toBe(vector('signature'));
  const holdsOn = (on: string) => isSignedBy(publicKeyFrom(vector('public key')), on, body, vector('signature'));
  expect([holdsOn(subject), holdsOn('countersign.commands')]).toEqual([true, false]);
});
