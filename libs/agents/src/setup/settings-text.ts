import { isUtf8 } from 'node:buffer';

/** No UTF-8 decodes to a lone surrogate, so those from here on can stand for bytes. */
const ESCAPED = 0xdc00;

/** Text that `bytesOf` turns back into the very same bytes, whatever their encoding. */
export const textOf = (bytes: Buffer): string =>
  isUtf8(bytes)
    ? bytes.toString()
    : bytes.toString('latin1').replace(/[\x80-\xff]/g, (byte) => String.fromCharCode(ESCAPED + byte.charCodeAt(0)));

export const bytesOf = (text: string): Buffer =>
  Buffer.concat(
    text
      .split(/([\udc80-\udcff])/u)
      .map((part, index) => (index % 2 === 0 ? Buffer.from(part) : Buffer.of(part.charCodeAt(0) - ESCAPED))),
  );
