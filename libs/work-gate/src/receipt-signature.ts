import { createPublicKey, type KeyObject, sign, verify } from 'node:crypto';
import type { SequenceReceipt } from '@countersign/contracts/work-gate/sequence';
import { canonicalJson } from '@countersign/contracts/canonical-json';

/** The first line keeps a signature on anything else from passing for one on a receipt. */
const signedBytes = (content: object): Buffer =>
  Buffer.from(`countersign-sequence-receipt-v1\n${canonicalJson(content)}`);

export function signReceipt(receipt: SequenceReceipt, key: KeyObject): SequenceReceipt {
  const public_key = createPublicKey(key).export({ format: 'jwk' }).x as string;
  return { ...receipt, signature: { public_key, value: sign(null, signedBytes(receipt), key).toString('base64url') } };
}

/** The key must be one that the reader trusts: whoever forges a receipt can put their own in it. */
export function isSignedBy({ signature, ...content }: Partial<SequenceReceipt>, publicKey: string): boolean {
  if (signature?.public_key !== publicKey) return false;
  const key = createPublicKey({ format: 'jwk', key: { kty: 'OKP', crv: 'Ed25519', x: publicKey } });
  return verify(null, signedBytes(content), key, Buffer.from(String(signature.value), 'base64url'));
}
