import { getBOMEncoding, legacyHookDecode } from '@exodus/bytes/encoding-lite.js';

/**
 * The one way in which a user's bytes become text, which is the Encoding Standard's "decode": UTF-16 where a byte order
 * mark says so, as PowerShell writes it, and UTF-8 otherwise. The mark is dropped, and a malformed byte becomes U+FFFD.
 */
export const decodeText = (bytes: Uint8Array): string => legacyHookDecode(bytes);

/** The same for a file that is read in pieces, given the first of them. */
export const streamDecoder = (start: Uint8Array): InstanceType<typeof TextDecoder> =>
  new TextDecoder(getBOMEncoding(start) ?? 'utf-8');
