import { createPrivateKey, createPublicKey, hash, type KeyObject, randomBytes } from 'node:crypto';

/**
 * A token is a bearer secret over HTTP and the seed of an Ed25519 key over NATS.
 * Countersign stores its digest and its public key, and neither yields the token.
 */
export const newToken = (): string => `cst_${randomBytes(32).toString('base64url')}`;

/** Whether an issuer made it, and not Countersign. */
export const isJwt = (token: string): boolean => /^ey[\w-]+\.[\w-]+\.[\w-]*$/.test(token);

export const tokenDigest = (token: string): string => hash('sha256', token);

export const tokenId = (token: string): string => tokenDigest(token).slice(0, 16);

const PKCS8_ED25519_PREFIX = Buffer.from('302e020100300506032b657004220420', 'hex');

export function signingKey(token: string): KeyObject {
  const seed = hash('sha256', `countersign-signing-key\n${token}`, 'buffer');
  return createPrivateKey({ key: Buffer.concat([PKCS8_ED25519_PREFIX, seed]), format: 'der', type: 'pkcs8' });
}

export interface Credential {
  token_id: string;
  token_digest: string;
  /** The raw Ed25519 key in base64url. */
  public_key: string;
}

export const credentialOf = (token: string): Credential => ({
  token_id: tokenId(token),
  token_digest: tokenDigest(token),
  public_key: createPublicKey(signingKey(token)).export({ format: 'jwk' }).x as string,
});
