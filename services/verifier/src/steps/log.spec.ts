import fc from 'fast-check';
import { expect, it } from 'vitest';
import { cleanLog } from './log';

it('takes out what could drive a terminal or break storage', () => {
  expect(cleanLog('\x1b[31mred\x1b[0m\r\n\x1b]0;title\x07a\0b\x9b\ud800')).toBe('red\nab\uFFFD');
});

it('leaves no part of a secret at a cut', () => {
  const secret = 'QUIETLYKEPTVALUE';
  expect(cleanLog(`${secret} `.repeat(20_000), [secret], 1001)).not.toMatch(/QUI|LUE/);
});

it('gives bounded, well-formed text for any output', () => {
  const property = fc.property(
    fc.string({ unit: 'binary', maxLength: 400 }),
    fc.integer({ min: 16, max: 500 }),
    (text, max) => {
      const log = cleanLog(text.repeat(5).slice(1), [], max);
      return Buffer.byteLength(log) <= max && log.isWellFormed() && !log.includes('\0');
    },
  );
  fc.assert(property, { seed: 1 });
});
