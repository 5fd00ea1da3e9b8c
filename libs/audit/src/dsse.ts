import { createPublicKey, type KeyObject, sign, verify } from 'node:crypto';
import { Signed } from '@countersign/contracts/record';
import { hashOf } from './chain';

/** Something that claims to be signed, and cannot be believed. The message says why. */
export class Unproven extends Error {}

/** DSSE's pre-authentication encoding. It binds the type, so a checkpoint can never pass for an attestation. */
const signedBytes = (type: string, body: Buffer): Buffer =>
  Buffer.concat([Buffer.from(`DSSEv1 ${Buffer.byteLength(type)} ${type} ${body.length} `), body]);

export function signJson(payloadType: string, value: object, privateKey: KeyObject): Signed {
  const body = Buffer.from(JSON.stringify(value));
  const keyid = hashOf(createPublicKey(privateKey).export({ type: 'spki', format: 'der' }));
  const sig = sign(null, signedBytes(payloadType, body), privateKey).toString('base64');
  return { payloadType, payload: body.toString('base64'), signatures: [{ keyid, sig }] };
}

function envelopeIn(text: string): Signed {
  try {
    return Signed.parse(JSON.parse(text));
  } catch {
    throw new Unproven('It is not a signed envelope.');
  }
}

/** The value in an envelope's text, provided that it is of this type and signed by this key. */
export function openSigned(payloadType: string, text: string, key: KeyObject): unknown {
  const { payloadType: type, payload, signatures } = envelopeIn(text);
  if (type !== payloadType) throw new Unproven(`Its type is not ${payloadType}.`);
  const body = Buffer.from(payload, 'base64');
  const bytes = signedBytes(type, body);
  if (!signatures.some(({ sig }) => verify(null, bytes, key, Buffer.from(sig, 'base64'))))
    throw new Unproven('It was altered, or signed with another key.');
  return JSON.parse(body.toString());
}
