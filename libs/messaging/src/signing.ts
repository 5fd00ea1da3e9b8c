import { createPublicKey, type KeyObject, sign, verify } from 'node:crypto';

export const KEY_HEADER = 'Countersign-Key';
export const SIGNATURE_HEADER = 'Countersign-Signature';

/** The bytes that are sent are the bytes that are signed, so no sender has to canonicalise JSON. */
const signingBytes = (subject: string, body: Uint8Array): Buffer =>
  Buffer.concat([Buffer.from(`countersign-v1\n${subject}\n`), body]);

export const signMessage = (key: KeyObject, subject: string, body: Uint8Array): string =>
  sign(null, signingBytes(subject, body), key).toString('base64url');

export const publicKeyFrom = (x: string): KeyObject =>
  createPublicKey({ key: { kty: 'OKP', crv: 'Ed25519', x }, format: 'jwk' });

export const isSignedBy = (key: KeyObject, subject: string, body: Uint8Array, signature: string): boolean =>
  verify(null, signingBytes(subject, body), key, Buffer.from(signature, 'base64url'));
